/* Cuts a graph into tasks and orders them. A task runs backwards as soon as its readers have, so a chain of
   nodes over a long axis is finished one block at a time, while that block is in the cache.

   A large graph is also cut into shards, which read nothing of each other's, and a trunk, which is whatever
   several shards read. The trunk runs forwards before them and backwards after them. */
#pragma once

#include "graph/order.h"

enum { BLOCK_ROWS = 256, TRUNK = 0, MOST_SHARDS = 64 };
enum { ROW_PADDING = 8 };

static inline size_t padded_rows(size_t rows) {
    return (rows + ROW_PADDING - 1) / ROW_PADDING * ROW_PADDING;
}

typedef enum TaskKind {
    TASK_INPUTS,
    TASK_TAPE,   /* scalar rows of any nodes */
    TASK_BLOCK,  /* independent rows of one node */
    TASK_SCAN,   /* multiply-adds, each of which reads the one before */
    TASK_MATRIX, /* one call, with its elements */
    TASK_SHARDS, /* stands for them all in the trunk */
} TaskKind;

typedef struct Task {
    TaskKind kind;
    Node *node;
    size_t first, count;             /* of the node's rows, or of the schedule's scalars */
    size_t first_source, end_source; /* the tasks that it reads */
    size_t readers;
    double cost;         /* in rough nanoseconds, forwards and back */
    uint32_t place;      /* how far along its axis it lies, in parts of 2^32 */
    uint32_t shard;      /* from 1, or TRUNK */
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
    VECTOR(Turn) turns; /* the trunk's, then each shard's */
    RowCounts task_of;
    size_t vector_node_count, shard_count;
} Schedule;

Schedule schedule_new(const Graph *graph);
void schedule_free(Schedule *schedule);

/* An axis is cut into zones, and a shard is made of whole ones. */
static inline uint32_t task_zone(const Task *task) {
    return (uint32_t)((uint64_t)task->place * MOST_SHARDS >> 32);
}

#define EACH_SOURCE(source, schedule, task)                                                                  \
    for (const uint32_t *source = (schedule)->sources.items + (task)->first_source;                          \
         (source) < (schedule)->sources.items + (task)->end_source; (source)++)

static inline const Task *schedule_task(const Schedule *schedule, Symbol symbol) {
    return &schedule->tasks.items[*row_count(&schedule->task_of, symbol)];
}

typedef void OperandVisitor(void *context, Symbol symbol);
/* Visits each symbol that the task reads, once or more. */
void task_visit_operands(const Schedule *schedule, const Graph *graph, const Task *task,
                         OperandVisitor *visit, void *context);

/* Gives linked tasks their shards, if the graph gains by any. The choice depends on the graph alone. */
void schedule_split(Schedule *schedule, const Graph *graph);
