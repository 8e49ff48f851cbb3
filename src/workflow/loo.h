/* Leave-one-out cross-validation of a stored fit by PSIS, and a ranking of fits by it. */
#pragma once

#include "workflow/project.h"

typedef struct LooRequest {
    Strings only;   /* observed names; none for all */
    size_t threads; /* 0 for as many as this process may use */
} LooRequest;

/* One observed site. */
typedef struct LooRow {
    const char *name;
    uint64_t observed; /* a hash of its value */
    double elpd, p_loo;
    double pareto_k; /* NaN if its weights take only a few values, which is harmless */
} LooRow;

/* Starts zeroed, and ends with loo_free, also after a failure. */
typedef struct Loo {
    double elpd, se, p_loo;
    double k_limit;    /* a row with a higher Pareto k is unreliable */
    size_t high_count; /* of such rows */
    size_t draws;
    double efficiency;   /* the mean ESS of the run's quantities, over the draws */
    VECTOR(LooRow) rows; /* in the order of the program */
    Warnings warnings;   /* in plain words, with the worst rows named */
    Interner names;
} Loo;

/* The project was opened from the run, by project_open_run. It fails if the run is not a fit, or observes
   nothing. */
bool loo_compute(Loo *loo, Project *project, Run *run, const LooRequest *request, Error *error);
void loo_free(Loo *loo);
/* The `high_count` rows above the limit, worst first. The caller frees the list. */
const LooRow **loo_high_rows(const Loo *loo);

/* `width` is the terminal's, or 0. */
void loo_print(FILE *stream, const Loo *loo, size_t width);
void loo_json(Buffer *json, const Loo *loo);

typedef struct Contender {
    const char *name;
    Loo loo;
    double difference, difference_se; /* from the best */
    double weight;                    /* by stacking */
} Contender;

/* Given their names and figures, it fills in the rest and puts the best first. It refuses fits whose observed
   values differ. */
bool compare_rank(Contender *contenders, size_t count, Error *error);
void compare_print(FILE *stream, const Contender *contenders, size_t count, size_t width);
void compare_json(Buffer *json, const Contender *contenders, size_t count, const Warnings *warnings);
