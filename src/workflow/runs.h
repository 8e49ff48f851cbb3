/* The list of a store's runs. */
#pragma once

#include "store/store.h"

/* A run that cannot be opened is listed as unreadable, and the cause is appended to `warnings`. */
bool runs_print(FILE *stream, Store *store, size_t width, Warnings *warnings, Error *error);
/* Adds the member "runs" to the object that is open. */
bool runs_json(Buffer *json, Store *store, Warnings *warnings, Error *error);
