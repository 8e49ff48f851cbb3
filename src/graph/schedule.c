#include "graph/schedule.h"

enum { FEWEST_VECTOR_ROWS = 4, SHORTEST_SCAN = 8, LONG_AXIS = 1 << 15 };

typedef struct Scheduler {
    const Graph *graph;
    Schedule schedule;
    uint32_t tape;                 /* the latest tape, or 0 */
    uint32_t reader, *last_reader; /* the task that is being linked; and by task, the last to read it */
    uint32_t *axis_rows; /* by node that is in blocks, the length of the axis that its places are on */
} Scheduler;

/* In rough nanoseconds for one row of a vector, forwards and back. */
static double row_cost(const Node *node) {
    Operation operation = node->type.operation;
    if (node->type.kind == NODE_LINEAR)
        return 0.05 * (double)node->type.width;
    if (operation > OP_OR || operation == OP_POWER || operation == OP_MODULO)
        return 6;
    return operation >= OP_EXP && operation <= OP_LOG_ADD_EXP ? 1.3 : 0.3;
}

static double task_cost(TaskKind kind, const Node *node, size_t rows) {
    if (kind == TASK_BLOCK || kind == TASK_SCAN)
        return 10 + (double)rows * (kind == TASK_SCAN ? 2.5 : row_cost(node));
    if (kind != TASK_MATRIX)
        return 0;
    const NodeType *type = &node->type;
    size_t passes = type->matrix == MATRIX_CHOLESKY ? type->shape.rows / 3 : type->shape.columns;
    if (type->matrix == MATRIX_ODE)
        passes = 200 * (1 + type->shape.columns);
    return 40 + (double)matrix_sizes(type->matrix, type->shape).left * (2 + 0.3 * (double)passes);
}

static uint32_t add_task(Schedule *schedule, TaskKind kind, Node *node, size_t first, size_t count) {
    uint32_t task = (uint32_t)schedule->tasks.count;
    uint32_t place = node && first ? (uint32_t)(((uint64_t)first << 32) / node->rows) : 0;
    VECTOR_PUSH(schedule->tasks, (Task){kind, node, first, .count = count,
                                        .cost = task_cost(kind, node, count), .place = place});
    for (size_t row = first; node && row < first + count; row++)
        schedule->task_of.nodes[node->id][row] = task;
    return task;
}

/* A row joins the latest tape, unless it reads a task that came since. */
static void add_scalar(Scheduler *scheduler, const Node *node, uint32_t row) {
    Schedule *schedule = &scheduler->schedule;
    bool joins = scheduler->tape;
    EACH_SYMBOL_COLUMN(column, node)
        joins &= *row_count(&schedule->task_of, column_at(column, row).symbol) <= scheduler->tape;
    if (!joins)
        scheduler->tape = add_task(schedule, TASK_TAPE, NULL, schedule->scalars.count, 0);
    VECTOR_PUSH(schedule->scalars, symbol_at(node, row));
    schedule->tasks.items[scheduler->tape].count++;
    schedule->tasks.items[scheduler->tape].cost += 10 * row_cost(node);
    schedule->task_of.nodes[node->id][row] = scheduler->tape;
}

static void add_rows(Scheduler *scheduler, const Run *run) {
    Schedule *schedule = &scheduler->schedule;
    Node *node = run->node;
    EACH_ROW(row, run) {
        if (node->type.kind == NODE_MATRIX)
            add_task(schedule, TASK_MATRIX, node, row, 1);
        else if (node->type.kind == NODE_ELEMENT)
            schedule->task_of.nodes[node->id][row] =
                *row_count(&schedule->task_of, node_operand(node, row, 0).symbol);
        else if (node->type.kind != NODE_INPUT)
            add_scalar(scheduler, node, row);
    }
}

static bool continues_scan(const Node *node, uint32_t row) {
    return row && node_operand(node, row, 1).symbol == symbol_at(node, row - 1);
}

static bool is_scan(const Node *node) {
    if (!node_applies(node, OP_MULTIPLY_ADD) || node->columns[1].constant)
        return false;
    size_t chains = 0;
    for (uint32_t row = 0; row < node->rows; row++) {
        chains += !continues_scan(node, row);
        if (symbol_node(node_operand(node, row, 0).symbol) == node->id ||
            symbol_node(node_operand(node, row, 2).symbol) == node->id)
            return false;
    }
    return SHORTEST_SCAN * chains <= node->rows;
}

static const Task *task_read(const Schedule *schedule, const Column *column, size_t row) {
    return schedule_task(schedule, column_at(column, row).symbol);
}

/* The column, if any, by which a node goes in order along a long axis that has at least its own rows. Such
   are the rows that a branch has picked out of a plate. They take the plate's places, and so can join its
   shards. */
static const Column *find_anchor(Scheduler *scheduler, const Node *node) {
    const Column *anchor = NULL;
    size_t wanted = node->rows > LONG_AXIS ? node->rows : LONG_AXIS;
    EACH_SYMBOL_COLUMN(column, node) {
        uint32_t rows = scheduler->axis_rows[symbol_node(column->first.symbol)];
        bool follows = rows >= wanted && !column_is_uniform(column);
        for (size_t row = 1; follows && row < node->rows; row++)
            follows = task_zone(task_read(&scheduler->schedule, column, row - 1)) <=
                      task_zone(task_read(&scheduler->schedule, column, row));
        if (follows) {
            anchor = column;
            wanted = rows + (size_t)1;
        }
    }
    scheduler->axis_rows[node->id] = anchor ? (uint32_t)(wanted - 1) : node->rows;
    return anchor;
}

static void add_blocks(Scheduler *scheduler, TaskKind kind, Node *node) {
    Schedule *schedule = &scheduler->schedule;
    const Column *anchor = kind == TASK_BLOCK ? find_anchor(scheduler, node) : NULL;
    schedule->vector_node_count++;
    for (uint32_t first = 0, end = 1; first < node->rows; first = end++) {
        uint32_t zone = anchor ? task_zone(task_read(schedule, anchor, first)) : 0;
        while (end < node->rows && end - first < BLOCK_ROWS &&
               (kind == TASK_BLOCK || continues_scan(node, end)) &&
               (!anchor || task_zone(task_read(schedule, anchor, end)) == zone))
            end++;
        uint32_t task = add_task(schedule, kind, node, first, end - first);
        if (anchor)
            schedule->tasks.items[task].place = task_read(schedule, anchor, first)->place;
    }
}

static void add_component(Scheduler *scheduler, const Order *order, const Component *component) {
    Node *node = order->runs.items[component->first_run].node;
    bool vector = node->type.kind == NODE_APPLY || node->type.kind == NODE_LINEAR;
    if (!component->depth && vector && node->rows >= FEWEST_VECTOR_ROWS) {
        add_blocks(scheduler, TASK_BLOCK, node);
        graph_note(scheduler->graph, node, REWRITE_VECTORISED, node->rows);
    } else if (component->end_run - component->first_run == 1 && is_scan(node)) {
        add_blocks(scheduler, TASK_SCAN, node);
        graph_note(scheduler->graph, node, REWRITE_SCANNED, node->rows);
    } else {
        EACH_RUN(run, order, component) {
            add_rows(scheduler, run);
            graph_note(scheduler->graph, run->node, REWRITE_TAPED,
                       component->depth ? run->end - run->first : 0);
        }
    }
}

static void visit_rows(const Node *node, size_t first, size_t count, OperandVisitor *visit, void *context) {
    EACH_SYMBOL_COLUMN(column, node)
        for (size_t row = first; row < first + (column_is_uniform(column) ? 1 : count); row++)
            visit(context, column_at(column, row).symbol);
}

void task_visit_operands(const Schedule *schedule, const Graph *graph, const Task *task,
                         OperandVisitor *visit, void *context) {
    if (task->kind != TASK_TAPE)
        visit_rows(task->node, task->first, task->count, visit, context);
    for (size_t scalar = 0; task->kind == TASK_TAPE && scalar < task->count; scalar++) {
        Symbol symbol = schedule->scalars.items[task->first + scalar];
        visit_rows(graph_source(graph, symbol), symbol_row(symbol), 1, visit, context);
    }
}

static void link_operand(void *context, Symbol symbol) {
    Scheduler *scheduler = context;
    Schedule *schedule = &scheduler->schedule;
    uint32_t source = *row_count(&schedule->task_of, symbol);
    if (source == scheduler->reader || scheduler->last_reader[source] == scheduler->reader)
        return;
    scheduler->last_reader[source] = scheduler->reader;
    schedule->tasks.items[source].readers++;
    VECTOR_PUSH(schedule->sources, source);
}

static void link_tasks(Scheduler *scheduler) {
    Schedule *schedule = &scheduler->schedule;
    VECTOR_RESERVE(schedule->sources, schedule->tasks.count);
    scheduler->last_reader = NEW(uint32_t, schedule->tasks.count);
    for (uint32_t index = 1; index < schedule->tasks.count; index++) {
        Task *task = &schedule->tasks.items[index];
        task->first_source = schedule->sources.count;
        scheduler->reader = index;
        task_visit_operands(schedule, scheduler->graph, task, link_operand, scheduler);
        task->end_source = schedule->sources.count;
    }
    free(scheduler->last_reader);
}

static void find_differentiated(Schedule *schedule, const Graph *graph) {
    for (size_t id = 0; id < graph->nodes.count; id++)
        for (size_t row = 0; graph->nodes.items[id]->weights && row < graph->nodes.items[id]->rows; row++)
            if (node_is_term(graph->nodes.items[id], row))
                schedule->tasks.items[schedule->task_of.nodes[id][row]].differentiated = true;
    for (size_t index = schedule->tasks.count; index-- > 0;) {
        Task *task = &schedule->tasks.items[index];
        if (task->node && task->node->type.kind == NODE_APPLY &&
            operation_is_step(task->node->type.operation))
            task->differentiated = false;
        EACH_SOURCE(source, schedule, task)
        schedule->tasks.items[*source].differentiated |= task->differentiated;
    }
}

/* A depth-first walk from the tasks that nothing reads. */
typedef struct Walk {
    Schedule *schedule;
    size_t *sources_seen, *readers_done; /* by task */
    bool *started;
    VECTOR(uint32_t) stack;
} Walk;

static void walk_forwards(Walk *walk, uint32_t sink) {
    Schedule *schedule = walk->schedule;
    VECTOR_PUSH(walk->stack, sink);
    while (walk->stack.count) {
        uint32_t index = walk->stack.items[walk->stack.count - 1];
        const Task *task = &schedule->tasks.items[index];
        size_t next = task->first_source + walk->sources_seen[index]++;
        if (next == task->end_source) {
            VECTOR_PUSH(schedule->turns, (Turn){index, false});
            walk->stack.count--;
        } else if (!walk->started[schedule->sources.items[next]]) {
            walk->started[schedule->sources.items[next]] = true;
            VECTOR_PUSH(walk->stack, schedule->sources.items[next]);
        }
    }
}

static void walk_backwards(Walk *walk, uint32_t sink) {
    Schedule *schedule = walk->schedule;
    VECTOR_PUSH(walk->stack, sink);
    while (walk->stack.count) {
        uint32_t index = walk->stack.items[--walk->stack.count];
        const Task *task = &schedule->tasks.items[index];
        VECTOR_PUSH(schedule->turns, (Turn){index, true});
        EACH_SOURCE(source, schedule, task)
        if (++walk->readers_done[*source] == schedule->tasks.items[*source].readers)
            VECTOR_PUSH(walk->stack, *source);
    }
}

static int compare_words(const void *first, const void *second) {
    uint64_t left = *(const uint64_t *)first, right = *(const uint64_t *)second;
    return (left > right) - (left < right);
}

typedef VECTOR(uint64_t) Sinks;

/* The tasks that nothing reads, in the low half of each word. They go by their places, so that nodes over one
   axis advance together. */
static Sinks find_sinks(const Schedule *schedule) {
    Sinks sinks = {};
    VECTOR_RESERVE(sinks, 1);
    for (size_t index = 0; index < schedule->tasks.count; index++)
        if (!schedule->tasks.items[index].readers)
            VECTOR_PUSH(sinks, (uint64_t)schedule->tasks.items[index].place << 32 | index);
    qsort(sinks.items, sinks.count, sizeof *sinks.items, compare_words);
    return sinks;
}

static void order_turns(Schedule *schedule) {
    size_t count = schedule->tasks.count;
    Sinks sinks = find_sinks(schedule);
    Walk walk = {schedule, NEW(size_t, count), NEW(size_t, count), .started = NEW(bool, count)};
    for (uint32_t shard = TRUNK; shard <= schedule->shard_count; shard++)
        for (size_t index = 0; index < sinks.count; index++) {
            uint32_t sink = (uint32_t)sinks.items[index];
            if (schedule->tasks.items[sink].shard != shard)
                continue;
            walk_forwards(&walk, sink);
            walk_backwards(&walk, sink);
        }
    free(walk.sources_seen);
    free(walk.readers_done);
    free(walk.started);
    free(walk.stack.items);
    free(sinks.items);
}

Schedule schedule_new(const Graph *graph) {
    Scheduler scheduler = {graph, .schedule.task_of = row_counts_new(graph),
                           .axis_rows = NEW(uint32_t, graph->nodes.count)};
    Node *inputs = graph->nodes.items[INPUT_NODE];
    add_task(&scheduler.schedule, TASK_INPUTS, inputs, 0, inputs->rows);
    Order order = order_new(graph);
    for (size_t index = 0; index < order.components.count; index++)
        add_component(&scheduler, &order, &order.components.items[index]);
    order_free(&order);
    free(scheduler.axis_rows);
    link_tasks(&scheduler);
    find_differentiated(&scheduler.schedule, graph);
    schedule_split(&scheduler.schedule, graph);
    order_turns(&scheduler.schedule);
    return scheduler.schedule;
}

void schedule_free(Schedule *schedule) {
    free(schedule->tasks.items);
    free(schedule->scalars.items);
    free(schedule->sources.items);
    free(schedule->turns.items);
    row_counts_free(&schedule->task_of);
}
