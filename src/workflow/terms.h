/* The log densities of chosen sites in each draw of a stored fit, a batch of draws at a time. */
#pragma once

#include "workflow/project.h"

#define NO_TERM SIZE_MAX

typedef struct TermRequest {
    size_t count; /* of terms; each is the sum over its sites, and NaN in a draw that has none of them */
    /* The term that a site adds to, or NO_TERM. Several threads call it, once for each statement and address.
     */
    size_t (*term_of)(void *context, const Site *site);
    /* Hears the draws in order, from one thread. `terms` is draws by terms. */
    bool (*take)(void *context, const double *terms, size_t draws, Error *error);
    void *context;
    size_t threads;
    bool walks; /* even where the model has a graph */
} TermRequest;

/* The draws that count, as positions in a column: all of them, or a resample if they are weighted. There are
   total_draws, and the caller frees them. It fails unless the run is a fit with a posterior to draw from. */
size_t *terms_pick_draws(Run *run, Error *error);
/* The project was opened from the run. */
bool terms_evaluate(Project *project, Run *run, const size_t *picks, const TermRequest *request,
                    Error *error);

typedef void SiteListener(void *context, World *world, const Site *site);
/* Walks the draw at one position, and shows each site to `listen`. */
bool terms_survey(Project *project, Run *run, size_t pick, SiteListener *listen, void *context, Error *error);

/* Parts lists such as `a,b`. */
Strings terms_split_names(Arena *arena, Strings lists);
/* Whether any name is this address, or a part of it such as `y` or `school.y`. It marks those that are in
 * `matched`, unless that is NULL. */
bool terms_names_select(Strings names, const Address *address, bool *matched);
/* Adds a warning if the fit's summary has any. */
void terms_warn_of_fit(Warnings *warnings, const Warnings *of_fit);
