/* The gradient of the log joint at given choices. */
#include "graph/graph.h"
#include "infer/infer.h"

#include <math.h>

/* Notes the address of each input as the stage makes it. */
typedef struct Inputs {
    Handler handler;
    Stage stage;
    World *world;
    VECTOR(const Address *) addresses;
} Inputs;

static void note_input(void *context, const Address *address, Value scalar) {
    Inputs *inputs = context;
    if (scalar.type == VALUE_SYMBOL)
        VECTOR_PUSH(inputs->addresses, address);
}

static bool inputs_handle(Handler *self, const Site *site, Value *reply, Error *error) {
    Inputs *inputs = CONTAINER_OF(self, Inputs, handler);
    if (!inputs->stage.handler.handle(&inputs->stage.handler, site, reply, error))
        return false;
    world_visit_scalars(inputs->world, site->address, *reply, note_input, inputs);
    return true;
}

static void visit_gradient(Graph *graph, const Inputs *inputs, Lookup *lookup, ScalarVisitor *visit,
                           void *context) {
    size_t count = inputs->addresses.count;
    double *position = NEW(double, 2 * count);
    double *gradient = position + count;
    for (size_t index = 0; index < count; index++)
        position[index] = value_to_double(lookup_scalar(lookup, inputs->addresses.items[index]));
    Plan *plan = plan_compile(graph, 0, instruction_set_best());
    Evaluator *evaluator = evaluator_new(plan);
    bool defined = isfinite(evaluator_gradient(evaluator, position, gradient));
    for (size_t index = 0; index < count; index++)
        visit(context, inputs->addresses.items[index], value_real(defined ? gradient[index] : NAN));
    evaluator_free(evaluator);
    plan_free(plan);
    free(position);
}

bool problem_gradient(const Problem *problem, const Choices *choices, ScalarVisitor *visit, void *context,
                      Error *error) {
    Graph *graph = graph_new();
    Session session;
    session_open(&session, problem, graph_algebra(graph));
    Lookup lookup = lookup_open(choices, &session.world.addresses);
    Replay replay = replay_handler(&lookup, NULL);
    Inputs inputs = {.handler = {inputs_handle},
                     .stage = stage_pinned_handler(graph, &replay.handler),
                     .world = &session.world};
    Walker walker = walker_start(&session.world);
    bool staged = session_run(&session, &walker, &inputs.handler, error);
    if (staged)
        visit_gradient(graph, &inputs, &lookup, visit, context);
    else
        graph_free(graph);
    walker_free(&walker);
    free(inputs.addresses.items);
    lookup_close(&lookup);
    session_close(&session);
    return staged;
}
