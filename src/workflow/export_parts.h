/* What the export formats share. */
#pragma once

#include "workflow/export.h"

/* A file that takes the place of the former one only when it is whole. It starts zeroed. */
typedef struct Output {
    Buffer text; /* waiting to be written */
    FILE *stream;
    Buffer path, temporary; /* no temporary for a stream or a device */
    Rescue *removal;        /* of the temporary; apart, since an Output may move */
    bool replaces;
} Output;

/* A NULL path is standard output. */
bool output_open(Output *output, const char *path, Error *error);
/* Writes the text, once there is enough of it. */
bool output_drain(Output *output, Error *error);
bool output_close(Output *output, Error *error);
bool output_publish(Output *output, Error *error);
/* Removes what was not published. */
void output_free(Output *output);

/* Whether the file can be read and starts so. */
bool export_file_starts_with(const char *path, const char *start);

/* A boolean, integer or real, with digits enough for every bit. Non-finite ones are Inf, -Inf and NaN. */
void export_append_number(Buffer *text, Value number);

/* The sampler's figures, under the names and in the order that Stan gives them; then the log weight. */
enum { EXPORT_STATISTICS = 7, EXPORT_LOG_WEIGHT = EXPORT_STATISTICS };
const char *export_statistic_name(size_t index);
Value export_statistic(const DrawStatistics *statistics, size_t index);

bool export_stan(Run *run, const char *folder, Warnings *warnings, Error *error);
