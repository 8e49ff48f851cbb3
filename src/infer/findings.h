/* What a method knows beyond its draws. */
#pragma once

#include "value/value.h"

/* A quantity's exact posterior: a scalar distribution with two parameters, or else a table. */
typedef struct ClosedForm {
    const char *name; /* of the quantity */
    const char
        *kind; /* "Beta", "Gamma" or "Normal", with the parameters in their usual order; NULL for a table */
    double parameters[2];
    size_t count;
    const Value *outcomes;       /* distinct */
    const double *probabilities; /* they sum to the probability that the quantity exists */
} ClosedForm;

enum { NOTE_SIZE = 256, MOST_CHAIN_WARNINGS = 4 };

/* Starts zeroed. */
typedef struct Findings {
    bool has_evidence;
    double log_evidence, log_evidence_error; /* the error is 0 if it is exact, and NaN if it is not known */
    bool has_pareto_k;                       /* the summary warns if it is high */
    double pareto_k;
    char note[NOTE_SIZE]; /* a line for the head of the summary, or "" */
    VECTOR(ClosedForm) closed_forms;
    Arena arena; /* holds what they point to */
} Findings;

static inline void findings_free(Findings *findings) {
    free(findings->closed_forms.items);
    arena_free(&findings->arena);
    *findings = (Findings){};
}

/* What a chain has found by running; the members mean what they do in Findings. It starts zeroed, and owns
   nothing. */
typedef struct Conclusion {
    bool has_evidence, has_pareto_k;
    double log_evidence, log_evidence_error, pareto_k;
    char note[NOTE_SIZE];
    size_t warning_count;
    Error warnings[MOST_CHAIN_WARNINGS];
} Conclusion;

/* A repeated message is dropped. */
void conclusion_warn(Conclusion *conclusion, const Error *warning);
/* The mean evidence, with the larger of the errors that the chains give and that their spread shows; the
   worst Pareto k; the first note; and the first warnings. */
Conclusion conclusion_pool(const Conclusion *chains, size_t count);
/* Takes over the figures and the note that the conclusion has. */
void findings_conclude(Findings *findings, const Conclusion *conclusion);
