/* The log density of given choices, site by site. */
#pragma once

#include "workflow/grid.h"
#include "workflow/project.h"

typedef struct ScoredSite {
    const char *name;
    SiteKind kind;
    Value value;
    double log_prob;
    bool drawn; /* by a replay, as the stored draw lacks it */
} ScoredSite;

typedef struct Slope {
    const char *name;
    double derivative;
} Slope;

/* Starts zeroed. A total is NaN where an invalid parameter ended the run before it was known. */
typedef struct Scorecard {
    double log_prior, log_likelihood, log_factors, log_joint;
    VECTOR(ScoredSite) sites;
    bool wants_gradient;
    VECTOR(Slope) gradient; /* empty unless the log joint is finite */
    const Choices *forced;  /* of a replay */
    Arena arena;
} Scorecard;

/* Each of `at` is ADDRESS=EXPR or a JSON file. Warnings go to the project's. */
bool scorecard_fill(Scorecard *card, Project *project, Strings at, bool wants_gradient, Error *error);
void scorecard_free(Scorecard *card);

/* `width` is the terminal's, or 0. */
void scorecard_print(FILE *stream, const Scorecard *card, size_t width);
void scorecard_json(Buffer *json, const Scorecard *card, const Warnings *warnings);

/* The parts of those, for other walks. */

/* Notes each site in the card. */
Score scorecard_handler(Scorecard *card, Handler *next);
/* Walks under `handler`, which is `score` or passes sites to it. A run of zero weight is not `*finished`, and
   gives a warning. */
bool scorecard_walk(Scorecard *card, Project *project, Session *session, Handler *handler, const Score *score,
                    bool *finished, Error *error);
void scorecard_add_figure(Grid *grid, double figure);
/* Both add to the object that is open. */
void scorecard_json_totals(Buffer *json, const Scorecard *card);
void scorecard_json_members(Buffer *json, const Scorecard *card, const Warnings *warnings);
