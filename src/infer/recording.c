#include "infer/recording.h"

/* A network costs memory for every row, and all it gains a continuous model is conjugacy and forward draws.
 */
enum { NETWORK_GATE_LIMIT = 20000 };

static bool walk(Recording *recording, Handler *handler, Error *error) {
    Session *session = &recording->session;
    Recorder *recorder = &recording->recorded;
    *recorder = recorder_open(&session->world, handler);
    Walker walker = walker_start(&session->world);
    Draw draw;
    bool done = session_run(session, &walker, &recorder->handler, error) &&
                recorder_end(recorder, &walker, &draw, error) && session_check_used(session, error);
    if (!done && session->world.texts.type &&
        error->kind == ERROR_FAULT) { /* the walker finds it again, if it is one */
        Span span = error->span;
        error_unstageable(error, "a random text is used for more than comparing and indexing");
        error_locate(error, span);
    }
    recording->has_split = walker.has_split;
    recorder->next = NULL;
    walker_free(&walker);
    return done;
}

static bool record_network(Recording *recording, bool any_size, Error *error) {
    Network *network = recording->network = NEW(Network, 1);
    session_open(&recording->session, recording->problem, &network->circuit.algebra);
    network_open(network, &recording->session.world, &recording->centring, any_size ? 0 : NETWORK_GATE_LIMIT);
    network->circuit.algebra.omits_jacobians = recording->problem->omits_jacobians;
    bool done = walk(recording, &network->handler, error);
    recording->wall = network->wall;
    return done;
}

static bool record_graph(Recording *recording, Error *error) {
    recording->graph = graph_new();
    session_open(&recording->session, recording->problem, graph_algebra(recording->graph));
    Stage stage = stage_handler(recording->graph, &recording->centring);
    graph_algebra(recording->graph)->omits_jacobians = recording->problem->omits_jacobians;
    /* The sites on a slab pass by the handlers that look addresses up. */
    Session *session = &recording->session;
    if (!session->forced.choices && !session->given.choices && !session->observed.choices)
        stage_open_slabs(&stage, &session->world);
    bool done = walk(recording, &stage.handler, error);
    recording->slabbed_rows = stage.slabs.row_count;
    slabs_close(&stage.slabs, &session->world);
    recording->choice_count = stage.choice_count;
    recording->wall = stage.wall;
    return done;
}

Recording *recording_new(const Problem *problem, RecordingForm form, Error *error) {
    Recording *recording = NEW(Recording, 1);
    recording->problem = problem;
    if (form == RECORD_GRAPH ? record_graph(recording, error)
                             : record_network(recording, form == RECORD_NETWORK, error))
        return recording;
    bool too_large = recording->network && algebra_is_full(&recording->network->circuit.algebra);
    recording_free(recording);
    recording = too_large ? recording_new(problem, RECORD_GRAPH, error) : NULL;
    return too_large && !recording && error->kind == ERROR_UNSTAGEABLE
               ? recording_new(problem, RECORD_NETWORK, error)
               : recording;
}

Recording *recording_again(const Recording *recording, Centring centring, Error *error) {
    Recording *again = NEW(Recording, 1);
    *again = (Recording){.problem = recording->problem, .centring = centring};
    if (!(recording->network ? record_network(again, true, error) : record_graph(again, error))) {
        recording_free(again);
        return NULL;
    }
    if (again->network && recording->network) {
        for (size_t index = 0; index < again->network->variables.count; index++) {
            const Variable *before = &recording->network->variables.items[index];
            again->network->variables.items[index].treatment = before->treatment;
            again->network->variables.items[index].is_conjugate = before->is_conjugate;
        }
        network_settle(again->network);
    }
    return again;
}

Graph *recording_take_graph(Recording *recording, const Real *outputs, size_t output_count,
                            size_t entry_limit, Elimination *elimination, Error *error) {
    if (recording->network)
        return eliminate(recording->network, outputs, output_count, entry_limit, elimination, error);
    Graph *graph = recording->graph;
    recording->graph = NULL;
    for (size_t index = 0; index < output_count; index++)
        graph_add_output(graph, outputs[index]);
    return graph;
}

void recording_free(Recording *recording) {
    if (!recording)
        return;
    if (recording->network)
        network_close(recording->network);
    free(recording->network);
    graph_free(recording->graph);
    free(recording->centring.candidates.items);
    free(recording->centring.placed.items);
    recorder_close(&recording->recorded);
    session_close(&recording->session);
    free(recording);
}
