/* Rewrites of a graph. Each keeps its log density, its requirements and its outputs, and may leave dead rows.
 */
#pragma once

#include "graph/order.h"

/* Turns the cycles that are linear in one state into a single multiply-add. */
void pass_shorten_recurrences(Graph *graph);
/* Turns chains of affine operations into linear nodes, and those in the log density into weights. */
void pass_collapse_affine(Graph *graph);
/* Computes equal rows once. */
void pass_merge_rows(Graph *graph);
/* Shrinks sums of normal kernels with affine residuals to about one row for each atom. */
void pass_sufficient_statistics(Graph *graph);
/* Puts the rows of a long plate in the order of the group effects that they read. It comes last. */
void pass_sort_rows(Graph *graph);

void regroup_drop_dead_rows(Graph *graph);
/* Splits wide cycles by depth, and nodes whose parts would read their operands without gathering. */
void regroup_for_vectors(Graph *graph);
/* Moves the outputs to a graph of their own. */
Graph *regroup_take_outputs(Graph *graph);
