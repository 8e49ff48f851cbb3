/* One symbolic walk of a problem: into a network, or for a large continuous model straight into a graph. */
#pragma once

#include "graph/graph.h"
#include "infer/recorder.h"

typedef struct Recording {
    Session session;
    Network *network; /* one of these two is NULL */
    Graph *graph;
    Recorder recorded; /* its values are symbols or constants */
    size_t choice_count;
    const Node *condition;
    bool has_split;
} Recording;

/* RECORD_EITHER gives a network, but for a large model whose choices are all continuous. */
typedef enum RecordingForm { RECORD_EITHER, RECORD_NETWORK, RECORD_GRAPH } RecordingForm;

Recording *recording_new(const Problem *problem, RecordingForm form, Error *error);
void recording_free(Recording *recording);
