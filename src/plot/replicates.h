/* What a model observes, and what it would observe instead: walks at a few hundred draws, which are enough
   for a picture and cost far less than a prediction from every draw. */
#pragma once

#include "workflow/project.h"

/* One scalar of an observed site. */
typedef struct Observation {
    const Address *address;
    uint32_t cell;
    size_t outcome;
    double datum;
} Observation;

/* All that is observed under one name. A label's number is its position in `labels`. */
typedef struct Observed {
    const Text *name;
    bool whole, boolean;
    bool censored; /* by flags, which a draw knows nothing of */
    Interner labels;
    VECTOR(size_t) members; /* among the observations */
} Observed;

/* One walk at a stored draw. It starts zeroed, and must not move once it is open. */
typedef struct Survey {
    const Problem *problem;
    const size_t *picks;
    Session session;
    StoredDraw stored;
    Lookup lookup;
    size_t site_count, choice_count;
    bool improper;
    Interner fixed_names;   /* of the scalar choices whose prior depends on no other choice */
    VECTOR(Value) fixed;    /* their distributions, by the id of the name */
    Interner outcome_names; /* likewise */
    VECTOR(Observed) outcomes;
    VECTOR(Observation) observations;
    VECTOR(size_t) positions; /* by address id: 0, or one more than the place among the observations */
} Survey;

/* Close it after a failure too. `picks` are a study's. */
bool survey_open(Survey *survey, Project *project, Run *run, const size_t *picks, Error *error);
void survey_close(Survey *survey);
/* NULL unless the choice's prior is fixed. */
const Distribution *survey_prior(const Survey *survey, const char *name);
/* The log likelihood with the only choice at `value`. It clears `*alone` if another choice comes into being.
 */
double survey_score(Survey *survey, const char *name, Value value, bool *alone);

/* Starts zeroed. Both tables go by replicate and then by observation, with NaN for what a walk did not meet.
 */
typedef struct Replicates {
    size_t count;
    double *draws;
    double *fits; /* a count's mean or a real's median; only from the posterior, and for one in `stride` */
    size_t stride;
} Replicates;

/* Does nothing if they are drawn already. */
bool replicates_draw(Replicates *replicates, Survey *survey, bool from_prior, Error *error);
void replicates_free(Replicates *replicates);
/* Whether `only`, in which an item may be a list with commas, is empty or has the outcome's name. */
bool outcome_is_named(const Observed *outcome, Strings only);
