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

/* Starts zeroed. */
typedef struct Findings {
    bool has_evidence;
    double log_evidence, log_evidence_error; /* the error is 0 if it is exact, and NaN if it is not known */
    VECTOR(ClosedForm) closed_forms;
    Arena arena; /* holds what they point to */
} Findings;

static inline void findings_free(Findings *findings) {
    free(findings->closed_forms.items);
    arena_free(&findings->arena);
    *findings = (Findings){0};
}
