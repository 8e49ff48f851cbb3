/* The handler that answers choices with symbols, so that a walk builds the graph of the log density. The
   walk's world must have the graph's algebra. What has no fixed graph is an ERROR_UNSTAGEABLE. */
#pragma once

#include "graph/builder.h"
#include "graph/centring.h"

typedef struct Stage {
    Handler handler;
    Graph *graph;
    Centring *centring;
    Handler *pins;
    size_t choice_count;
    const Node *wall; /* the first site for which stage_is_wall holds */
    Handler slab_handler;
    Slabs slabs;
} Stage;

/* The graph's inputs are the unconstrained coordinates of the choices, in the order of the run. */
Stage stage_handler(Graph *graph, Centring *centring);
/* Lets the world's long loops be staged on the stage's slabs. The caller closes them. */
void stage_open_slabs(Stage *stage, World *world);
/* The graph's inputs are the scalars of the continuous choices as they are written, pinned to the values that
   `pins` gives. Any program can be staged in this way. */
Stage stage_pinned_handler(Graph *graph, Handler *pins);

/* Whether the density drops to 0 where no transform keeps the choices away: at a condition on them, or at an
   observation whose support moves with them. */
bool stage_is_wall(Algebra *algebra, const Site *site, Real log_prob);

/* What a continuous choice adds to the log density. */
Real stage_choice_term(Algebra *algebra, Constrained choice);

/* An ERROR_UNSTAGEABLE that gives the site's address and then the reason. */
bool stage_refuse(const Site *site, const char *reason, Error *error);
#define STAGE_GUARDED "exists only in one arm of a branch on a random choice"
