/* The readers of data files. */
#pragma once

#include "data/binding.h"

/* Either the whole file is bound to one name, or its keys or columns are bound to the wanted names. */
typedef struct Request {
    Dataset *dataset;
    const char *label; /* the file, for messages; it lies in the dataset's arena */
    const Text *whole;
    const Text *const *wanted;
    size_t wanted_count;
} Request;

/* `text` is followed by a NUL, and a reader may overwrite it. */
bool data_read_json(const Request *request, char *text, size_t length, Error *error);
bool data_read_csv(const Request *request, char *text, size_t length, Error *error);

/* How many bytes at the start are UTF-8 text, which has no NUL. */
size_t data_valid_length(const char *text, size_t length);
bool data_hint_encoding(Error *error);
