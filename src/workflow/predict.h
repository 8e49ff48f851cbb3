/* Posterior predictive draws, one for each draw of a stored run. */
#pragma once

#include "workflow/probe.h"
#include "workflow/revisit.h"

typedef struct PredictRequest {
    bool changed;        /* the data or the interventions are not the fit's */
    Strings keep, fresh; /* names that overrule the rules */
} PredictRequest;

/* Settles a prediction from `fit` in a project that was opened from it. It completes the project's data, and
   fills in its recipe. `*account` says what is kept and what is drawn, and lives as long as the project. */
bool predict_plan(Project *project, Run *fit, const PredictRequest *request, const char **account,
                  Error *error);

/* Fills in a prediction that is settled, also a stored one. Free it after a failure too. */
bool predict_prepare(Revisit *revisit, Project *project, Run *fit, Strings fresh, uint64_t seed,
                     Error *error);
/* The same for a stored prediction, in a project that was opened from it. */
bool predict_prepare_again(Revisit *revisit, Project *project, Store *store, Run *prediction, Error *error);
/* Draws a site from its distribution, unless it is given or has none. */
bool predict_site(const Visit *visit, const Site *site, Value *reply, Error *error);

/* For predict_plan: binds `missing` to the observed names and columns that new data leaves out, and lists
   them. `old` has walked the fit's own problem at the draw that `stored` holds. */
bool predict_complete_data(Project *project, const Probe *old, const Choices *stored, Words *absent,
                           Error *error);
