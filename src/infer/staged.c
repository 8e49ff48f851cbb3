#include "infer/staged.h"

#include "infer/method.h"

static bool stage_problem(Staged *staged, Graph *graph, const Problem *problem, Warnings *warnings,
                          Error *error) {
    Session session;
    session_open(&session, problem, graph_algebra(graph));
    Stage stage = stage_handler(graph);
    Recorder *recorder = &staged->recorded;
    *recorder = recorder_open(&session.world, &stage.handler);
    Walker walker = walker_start(&session.world);
    Draw draw;
    bool done = session_run(&session, &walker, &recorder->handler, error) &&
                recorder_end(recorder, &walker, &draw, error) && session_check_used(&session, error);
    if (done)
        warnings_append(warnings, &session.world.warnings);
    staged->choice_count = stage.choice_count;
    staged->condition = stage.condition;
    staged->has_split = walker.has_split;
    recorder->world = NULL;
    recorder->next = NULL;
    walker_free(&walker);
    session_close(&session);
    return done;
}

Staged *staged_new(const Problem *problem, unsigned passes, Warnings *warnings, Error *error) {
    Staged *staged = NEW(Staged, 1);
    Graph *graph = graph_new();
    if (!stage_problem(staged, graph, problem, warnings, error)) {
        graph_free(graph);
        staged_free(staged);
        return NULL;
    }
    for (size_t index = 0; index < staged->recorded.values.count; index++)
        if (staged->recorded.values.items[index].type == VALUE_SYMBOL)
            graph_add_output(graph, value_to_real(staged->recorded.values.items[index]));
    staged->plan = plan_compile(graph, passes, instruction_set_best());
    return staged;
}

void staged_free(Staged *staged) {
    if (!staged)
        return;
    if (staged->plan)
        plan_free(staged->plan);
    recorder_close(&staged->recorded);
    free(staged);
}

void staged_fill(const Staged *staged, const double *outputs, Value *values) {
    for (size_t index = 0; index < staged->recorded.values.count; index++) {
        Value value = staged->recorded.values.items[index];
        if (value.type != VALUE_SYMBOL)
            values[index] = value;
        else if (value.symbol_type == VALUE_REAL)
            values[index] = value_real(*outputs++);
        else
            values[index] = value_from_real(real_number(*outputs++), value.symbol_type);
    }
}

bool trace_to_position(const Trace *trace, double *position) {
    for (size_t index = 0; index < trace->choices.count; index++) {
        const TraceChoice *choice = &trace->choices.items[index];
        if (!distribution_unconstrain(choice->distribution.distribution, choice->value, position))
            return false;
        position += distribution_event(choice->distribution.distribution).free_count;
    }
    return true;
}

typedef struct Placer {
    Chooser chooser;
    const double *position;
} Placer;

static bool placer_choose(Chooser *self, const Site *site, TraceChoice *choice, Error *error) {
    (void)error;
    Placer *placer = CONTAINER_OF(self, Placer, chooser);
    Constrained placed = constrain_numbers(site->distribution, placer->position);
    placer->position += distribution_event(site->distribution).free_count;
    choice->value = placed.value;
    choice->log_prob = placed.log_density.number;
    return true;
}

bool trace_from_position(Trace *trace, Session *session, const Walker *origin, const double *position,
                         Error *error) {
    Placer placer = {.chooser = {placer_choose}, .position = position};
    return trace_run(trace, session, origin, &placer.chooser, error);
}
