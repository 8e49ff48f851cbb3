/* What a stored run says about each quantity, and whether to believe it. */
#pragma once

#include "stats/stats.h"
#include "store/store.h"

/* A quantity that exists in fewer draws than this is too rare to be diagnosed. */
#define SUMMARY_RARE 0.1

typedef struct Share {
    char *label;
    double share; /* of the draws in which the quantity exists */
} Share;

typedef struct Variable {
    const StoredQuantity *quantity;
    unsigned types; /* as in a Column, but without absence */
    double present;
    /* Where there are shares, only the count and the diagnostics: the worst of the commonest labels. */
    ColumnSummary figures;
    Share *shares; /* if any draw is text; commonest first */
    size_t share_count;
} Variable;

typedef struct SummaryRequest {
    Strings only; /* names such as `a`, `a[2]` or `a[].theta`, or lists of them with commas; none for all */
    double hdi_mass; /* between 0 and 1 */
    size_t threads;  /* 0 for as many as this process may use */
} SummaryRequest;

/* Starts zeroed. It borrows from the run. */
typedef struct Summary {
    const RunFacts *facts;
    double hdi_mass;
    bool selected; /* by `only` */
    VECTOR(Variable) variables;
    Warnings warnings; /* about the draws; the facts hold those from the model and the sampler */
} Summary;

bool summary_read(Summary *summary, Run *run, const SummaryRequest *request, Error *error);
void summary_free(Summary *summary);

/* `width` is the terminal's, or 0. */
void summary_print(FILE *stream, const Summary *summary, size_t width);
void summary_json(Buffer *json, const Summary *summary);

/* For summary_read: appends what the run and its variables give cause to warn of. */
void summary_diagnose(Summary *summary);
