/* A problem on the graph: its plan, and how the plan's outputs make a draw. */
#pragma once

#include "graph/graph.h"
#include "infer/recorder.h"

typedef struct Staged {
    Plan *plan;
    Recorder recorded; /* in its values, each symbol stands for the next output */
    size_t choice_count;
    const Node *condition;
    bool has_split;
} Staged;

/* Appends the model's warnings if it succeeds. */
Staged *staged_new(const Problem *problem, unsigned passes, Warnings *warnings, Error *error);
void staged_free(Staged *staged);

/* `values` has one for each quantity. */
void staged_fill(const Staged *staged, const double *outputs, Value *values);

/* The coordinates of a trace's choices. False if one is on the edge of its support. */
bool trace_to_position(const Trace *trace, double *position);
/* The walker's run at a position. */
bool trace_from_position(Trace *trace, Session *session, const Walker *origin, const double *position,
                         Error *error);
