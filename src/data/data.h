/* The data that a model is given: named, frozen values whose every scalar knows which cell it is. */
#pragma once

#include "value/value.h"

typedef struct Dataset Dataset;

enum { DATA_FILE_MEBIBYTES = 4096, DATA_CELL_LIMIT = 1000000000 };

/* With a `base`, which must no longer change, the new set also finds the base's names and cells, and numbers
   its own cells after them. Such a set interns nothing when it binds, so each thread can have its own. It may
   bind a name of the base again, which hides the base's value. */
Dataset *dataset_new(Interner *interner, const Dataset *base);
void dataset_free(Dataset *dataset);

/* Binds a copy of `value`. `origin` is for messages, such as "--set y". A name bound twice is an error. */
bool dataset_bind(Dataset *dataset, const Text *name, Value value, const char *origin, Error *error);

/* The encoding of the files that are loaded from now on, as iconv names it; NULL is UTF-8. */
void dataset_set_encoding(Dataset *dataset, const char *encoding);

/* A `path` of "-" is standard input. Binds those of the `wanted` names that are a JSON object's keys or a CSV
 * file's columns. */
bool dataset_load_names(Dataset *dataset, const char *path, const Text *const *wanted, size_t wanted_count,
                        Error *error);
/* The first headings or keys of the file that was loaded last, for a message. */
const char *dataset_offered_names(const Dataset *dataset);
/* Binds a whole CSV file as a table, or a whole JSON value. */
bool dataset_load_whole(Dataset *dataset, const char *path, const Text *name, Error *error);

/* Borrowed; no value if the name is not bound. */
Value dataset_find(const Dataset *dataset, const Text *name);

/* As record_find, but a CSV table and its rows also answer to a heading in another letter case, if only one
   matches. */
Value dataset_find_field(const Dataset *dataset, Value record, const Text *name);

/* A cell's name and place, such as "`dose[1]` (gap.csv, row 3, column dose)". */
Phrase dataset_describe_cell(const Dataset *dataset, uint32_t cell);
/* For a CSV cell that is text: the cell that kept its column from being numeric, or 0 if it is plainly text.
 */
uint32_t dataset_first_non_number(const Dataset *dataset, uint32_t cell, const Text **content);

/* Takes bytes a piece at a time, until it fails. */
typedef struct DataSink {
    bool (*write)(void *context, const void *bytes, size_t length, Error *error);
    void *context;
} DataSink;

/* Each binding as portable bytes, with its name and origins, for the trace store. The base's bindings
   come first, less the hidden ones. Decoding reads one binding and leaves the cursor after it. */
size_t dataset_count(const Dataset *dataset);
const Text *dataset_name(const Dataset *dataset, size_t index);
bool dataset_encode(const Dataset *dataset, size_t index, DataSink sink, Error *error);
bool dataset_decode(Dataset *dataset, Cursor *bytes, Error *error);
/* The same, but it frees the bytes as it goes. */
bool dataset_decode_taking(Dataset *dataset, Buffer *bytes, Error *error);
