/* A graph of operations on symbols, from inputs to a log density and to outputs. A node is one operation at
   one place in the program, with an axis of rows: one for each time that a plate, loop or array passes there.
 */
#pragma once

#include "math/math.h"

typedef struct Graph Graph;

Graph *graph_new(void);
void graph_free(Graph *graph);
/* Its guard starts as the number 1. */
Algebra *graph_algebra(Graph *graph);

/* The next coordinate of the position. */
Real graph_input(Graph *graph);
/* Likewise, in a graph that will be evaluated only at `value`. Either all inputs are pinned or none. Step
   operations on pinned symbols give numbers, so a program's branches and loops are decided as it runs. */
Real graph_pinned_input(Graph *graph, double value);
/* Adds to the log density where the algebra's guard is true. */
void graph_add_term(Graph *graph, Real term);
/* Appends to the outputs. */
void graph_add_output(Graph *graph, Real output);
