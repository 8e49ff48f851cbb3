/* What a stored run says about each quantity, and whether to believe it. */
#pragma once

#include "stats/stats.h"
#include "store/store.h"
#include "workflow/grid.h"

/* A quantity that exists in fewer draws than this is too rare to be diagnosed. */
static constexpr double SUMMARY_RARE = 0.1;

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
    const ClosedForm *form; /* if the figures are exact; ESS and R-hat are still those of the draws */
    double *quantiles;      /* at the summary's levels; NULL if there are none, or it is no number */
} Variable;

typedef struct SummaryRequest {
    Strings only; /* names such as `a`, `a[2]` or `a[].theta`, or lists of them with commas; none for all */
    double hdi_mass;  /* between 0 and 1 */
    size_t threads;   /* 0 for as many as this process may use */
    Fractions levels; /* of further quantiles; they must outlive the summary */
    bool shows_mode;  /* in the table */
} SummaryRequest;

/* Starts zeroed. It borrows from the run. */
typedef struct Summary {
    const RunFacts *facts;
    double hdi_mass;
    DrawKind draws;
    double weights_ess; /* of weighted draws */
    bool selected;      /* by `only` */
    Fractions levels;
    bool shows_mode;
    VECTOR(Variable) variables;
    Warnings warnings; /* about the draws; the facts hold those from the model and the sampler */
    Arena arena;
} Summary;

bool summary_read(Summary *summary, Run *run, const SummaryRequest *request, Error *error);
void summary_free(Summary *summary);

/* The cells that summary_print shows. It must not move, and ends with grid_free. */
typedef struct SummaryTable {
    Grid grid;
    const char *folded; /* the first family that is cut short, or NULL */
    GridColumn columns[24];
    char interval[32];
} SummaryTable;

void summary_tabulate(SummaryTable *table, const Summary *summary);
/* `width` is the terminal's, or 0. */
void summary_print(FILE *stream, const Summary *summary, size_t width);
void summary_json(Buffer *json, const Summary *summary);

/* For summary_read: appends what the run and its variables give cause to warn of. */
void summary_diagnose(Summary *summary);
/* For summary_read: gives a variable its shares and no other figures. Returns their labels, to be freed. */
Value *variable_share_labels(Variable *variable, const Value *labels, const double *weights, size_t count);
/* For summary_read: puts exact figures in the place of those from the draws. */
void variable_make_exact(Variable *variable, const ClosedForm *form, const Summary *summary);
/* For summary_read: gives a variable that has its other figures the quantiles of these numbers. */
void variable_find_quantiles(Variable *variable, const double *numbers, const double *weights, size_t count,
                             Fractions levels);
/* Such as "Beta(9, 5)". Empty if it has no named posterior. */
Phrase variable_posterior(const Variable *variable, int digits);
