/* One symbolic walk of a problem: into a network, or for a large continuous model straight into a graph. */
#pragma once

#include "graph/graph.h"
#include "infer/recorder.h"

typedef struct Recording {
    const Problem *problem;
    Session session;
    Centring centring;
    Network *network; /* one of these two is NULL */
    Graph *graph;
    Recorder recorded; /* its values are symbols or constants */
    size_t choice_count;
    size_t slabbed_rows; /* iterations and observations that were walked many at a time */
    const Node *wall;
    bool has_split;
} Recording;

/* RECORD_EITHER gives a network, but for a large model whose choices are all continuous. */
typedef enum RecordingForm { RECORD_EITHER, RECORD_NETWORK, RECORD_GRAPH } RecordingForm;

Recording *recording_new(const Problem *problem, RecordingForm form, Error *error);
/* The same walk in other coordinates, with the same treatments. */
Recording *recording_again(const Recording *recording, Centring centring, Error *error);
/* The graph of the log density, as `eliminate` gives it. A recording with no network has just one to give. */
Graph *recording_take_graph(Recording *recording, const Real *outputs, size_t output_count,
                            size_t entry_limit, Elimination *elimination, Error *error);
void recording_free(Recording *recording);
