/* A run's draws in the formats of other tools. */
#pragma once

#include "store/store.h"

typedef enum ExportFormat { EXPORT_CSV, EXPORT_JSON, EXPORT_STAN_CSV } ExportFormat;

/* `path` is a file, or NULL for standard output. For EXPORT_STAN_CSV it must be a folder, which is made if
   need be. A file is replaced only by a whole new one, and a trace store never. What the format could not
   hold is appended to `warnings`. */
bool export_run(Run *run, ExportFormat format, const char *path, Warnings *warnings, Error *error);
/* The same for a temporary copy of the run that has these facts. */
bool export_copy(Run *run, const RunFacts *facts, ExportFormat format, const char *path, Warnings *warnings,
                 Error *error);
/* Writes any text with the same care. */
bool export_text(const char *path, const Buffer *text, Error *error);
