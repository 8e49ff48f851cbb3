/* Cuts a graph into tasks and orders them. A task runs backwards as soon as its readers have, so a chain of
   nodes over a long axis is finished one block at a time, while that block is in the cache. */
#pragma once

#include "graph/order.h"

enum { BLOCK_ROWS = 256 };

typedef enum TaskKind {
    TASK_INPUTS,
    TASK_TAPE,   /* scalar rows of any nodes */
    TASK_BLOCK,  /* independent rows of one node */
    TASK_SCAN,   /* multiply-adds, each of which reads the one before */
    TASK_MATRIX, /* one call, with its elements */
} TaskKind;

typedef struct Task {
    TaskKind kind;
    Node *node;
    size_t first, count;             /* of the node's rows, or of the schedule's scalars */
    size_t first_source, end_source; /* the tasks that it reads */
    size_t readers;
    bool differentiated; /* whether an adjoint can reach it, and pass through */
} Task;

typedef struct Turn {
    uint32_t task;
    bool backwards;
} Turn;

typedef struct Schedule {
    VECTOR(Task) tasks; /* each comes after those that it reads */
    VECTOR(Symbol) scalars;
    VECTOR(uint32_t) sources;
    VECTOR(Turn) turns;
    RowCounts task_of;
    size_t vector_node_count;
} Schedule;

Schedule schedule_new(const Graph *graph);
void schedule_free(Schedule *schedule);
