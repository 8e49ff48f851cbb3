/* Chooses a schedule's shards. The tasks that nothing reads are dealt out by zones, in stretches of equal
   cost. Any other task joins its readers if they are all in one shard, and is otherwise left to the trunk. */
#include "graph/schedule.h"

#include <math.h>
#include <string.h>

/* In rough nanoseconds. */
static const double LEAST_SHARD_COST = 25000;
static const double LINE_COST = 3; /* to copy a line of values in, and to merge its adjoints */
/* Of a gradient's cost: what shards may add on one thread, and what they may leave to wait for on many. */
static const double MOST_OVERHEAD = 0.1, MOST_SPAN = 0.7;

enum { FIRST_TRIED = 4 /* so smaller graphs are not looked at */, UNREAD = UINT32_MAX };

typedef struct Splitter {
    const Graph *graph;
    Schedule *schedule;
    double cost;
    double zone_costs[MOST_SHARDS];
    size_t *first_line; /* by node */
    uint64_t *lines;    /* for each ROW_PADDING rows, the set of shards that take them from the trunk */
    size_t line_count, import_count;
    uint64_t reader;
} Splitter;

static_assert(MOST_SHARDS <= 64, "a set of shards is one word");

/* A task bears its own cost and a part of what its sources bear, so those that nothing reads bear it all. */
static void weigh_zones(Splitter *splitter) {
    const Schedule *schedule = splitter->schedule;
    double *burdens = NEW(double, schedule->tasks.count);
    for (size_t index = 0; index < schedule->tasks.count; index++) {
        const Task *task = &schedule->tasks.items[index];
        burdens[index] = task->cost;
        EACH_SOURCE(source, schedule, task)
        burdens[index] += burdens[*source] / (double)schedule->tasks.items[*source].readers;
        if (!task->readers)
            splitter->zone_costs[task_zone(task)] += burdens[index];
    }
    free(burdens);
}

/* Into at most `count` shards, none of them empty. */
static void deal(const Splitter *splitter, size_t count) {
    Schedule *schedule = splitter->schedule;
    Task *tasks = schedule->tasks.items;
    for (size_t index = 0; index < schedule->tasks.count; index++)
        tasks[index].shard = index ? UNREAD : TRUNK;
    uint32_t shard_of[MOST_SHARDS];
    double dealt = 0, end = 0, each = splitter->cost / (double)count;
    schedule->shard_count = 0;
    for (size_t zone = 0; zone < MOST_SHARDS; zone++) {
        double middle = dealt + splitter->zone_costs[zone] / 2;
        if (splitter->zone_costs[zone] > 0 && middle >= end && schedule->shard_count < count) {
            schedule->shard_count++;
            end = each * (floor(middle / each) + 1);
        }
        shard_of[zone] = (uint32_t)schedule->shard_count;
        dealt += splitter->zone_costs[zone];
    }
    for (size_t index = 1; index < schedule->tasks.count; index++)
        if (!tasks[index].readers)
            tasks[index].shard = shard_of[task_zone(&tasks[index])];
    for (const Task *task = tasks + schedule->tasks.count - 1; task > tasks; task--)
        EACH_SOURCE(source, schedule, task) {
            uint32_t *shard = &tasks[*source].shard;
            *shard = *shard == UNREAD || *shard == task->shard ? task->shard : TRUNK;
        }
}

static void count_import(void *context, Symbol symbol) {
    Splitter *splitter = context;
    if (schedule_task(splitter->schedule, symbol)->shard != TRUNK)
        return;
    uint64_t *readers =
        &splitter->lines[splitter->first_line[symbol_node(symbol)] + symbol_row(symbol) / ROW_PADDING];
    splitter->import_count += !(*readers & splitter->reader);
    *readers |= splitter->reader;
}

/* The cost of a gradient with a thread for each shard; infinite if one thread would lose too much. */
static double span(Splitter *splitter) {
    const Schedule *schedule = splitter->schedule;
    double costs[1 + MOST_SHARDS] = {}, longest = 0;
    double most_imports = MOST_OVERHEAD * splitter->cost / LINE_COST;
    memset(splitter->lines, 0, splitter->line_count * sizeof *splitter->lines);
    splitter->import_count = 0;
    for (size_t index = 0; index < schedule->tasks.count; index++) {
        const Task *task = &schedule->tasks.items[index];
        costs[task->shard] += task->cost;
        if (task->shard == TRUNK)
            continue;
        longest = fmax(longest, costs[task->shard]);
        splitter->reader = UINT64_C(1) << (task->shard - 1);
        task_visit_operands(schedule, splitter->graph, task, count_import, splitter);
        if ((double)splitter->import_count > most_imports)
            return INFINITY;
    }
    return costs[TRUNK] + longest + LINE_COST * (double)splitter->import_count;
}

/* More shards leave more to the trunk and to the merge, so the count is halved while that helps. 0 for none.
 */
static size_t best_count(Splitter *splitter) {
    size_t best = 0;
    double least_span = MOST_SPAN * splitter->cost;
    for (size_t count = MOST_SHARDS; count > 1; count /= 2) {
        if ((double)count * LEAST_SHARD_COST > splitter->cost)
            continue;
        deal(splitter, count);
        double trial = span(splitter);
        if (trial < least_span) {
            best = count;
            least_span = trial;
        } else if (best) {
            break;
        }
    }
    return best;
}

/* One new task of the trunk takes over all that the shards read there. */
static void cut_links(Schedule *schedule) {
    Task *tasks = schedule->tasks.items;
    bool *imported = NEW(bool, schedule->tasks.count);
    for (Task *task = tasks; task < tasks + schedule->tasks.count; task++) {
        size_t kept = task->first_source;
        EACH_SOURCE(source, schedule, task) {
            if (tasks[*source].shard == task->shard) {
                schedule->sources.items[kept++] = *source;
            } else {
                tasks[*source].readers -= imported[*source];
                imported[*source] = true;
            }
        }
        task->end_source = kept;
    }
    Task shards = {TASK_SHARDS, .first_source = schedule->sources.count};
    for (uint32_t index = 0; index < schedule->tasks.count; index++)
        if (imported[index])
            VECTOR_PUSH(schedule->sources, index);
    shards.end_source = schedule->sources.count;
    VECTOR_PUSH(schedule->tasks, shards);
    free(imported);
}

void schedule_split(Schedule *schedule, const Graph *graph) {
    Splitter splitter = {graph, schedule, .cost = 0};
    for (size_t index = 0; index < schedule->tasks.count; index++)
        splitter.cost += schedule->tasks.items[index].cost;
    if (graph->outputs.count || splitter.cost < FIRST_TRIED * LEAST_SHARD_COST)
        return;
    weigh_zones(&splitter);
    splitter.first_line = NEW(size_t, graph->nodes.count);
    for (size_t id = 0; id < graph->nodes.count; id++) {
        splitter.first_line[id] = splitter.line_count;
        splitter.line_count += padded_rows(graph->nodes.items[id]->rows) / ROW_PADDING;
    }
    splitter.lines = NEW(uint64_t, splitter.line_count);
    size_t count = best_count(&splitter);
    if (count) {
        deal(&splitter, count);
        cut_links(schedule);
    } else {
        schedule->shard_count = 0;
        for (size_t index = 0; index < schedule->tasks.count; index++)
            schedule->tasks.items[index].shard = TRUNK;
    }
    free(splitter.first_line);
    free(splitter.lines);
}
