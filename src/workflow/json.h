/* Writes JSON that keeps every bit. Non-finite numbers are "Inf", "-Inf" and "NaN". */
#pragma once

#include "store/store.h"

void json_append_string(Buffer *json, const char *text);
void json_append_real(Buffer *json, double number);
/* A keyed array, a record or a table is an object; `missing` is null; a distribution is its text. */
void json_append_value(Buffer *json, Value value);

/* The rest add a member to the object that is open, after a comma if one is due. */
void json_key(Buffer *json, const char *key);
/* The caller closes the inner object. */
void json_open(Buffer *json, const char *key);
void json_text(Buffer *json, const char *key, const char *text);
void json_count(Buffer *json, const char *key, uint64_t count);
/* NaN stands for what is undefined, which is null. */
void json_figure(Buffer *json, const char *key, double figure);
/* "warnings": one list of texts, from both. */
void json_warnings(Buffer *json, Strings texts, const Warnings *warnings);
