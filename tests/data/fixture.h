/* A dataset for one test, and files made from strings. */
#pragma once

#include "data/data.h"

#include <criterion/criterion.h>
#include <string.h>

typedef struct Fixture {
    Interner interner;
    Dataset *dataset;
    Error error;
    Buffer shown;
} Fixture;

void fixture_open(Fixture *fixture);
void fixture_close(Fixture *fixture);
const Text *fixture_name(Fixture *fixture, const char *name);
Value fixture_find(Fixture *fixture, const char *name);

/* Loads the bytes as a file called `file`. `names` are the wanted ones, between spaces; NULL binds all of the
   file to `t`. */
bool fixture_load_bytes(Fixture *fixture, const char *file, const char *bytes, size_t length,
                        const char *names);
bool fixture_load(Fixture *fixture, const char *file, const char *text, const char *names);
/* All bindings, as "x=[1, 2] y=3". */
const char *fixture_show(Fixture *fixture);

/* `expected` is what fixture_show gives, or "!" and a part of the error's message. */
typedef struct Example {
    const char *text, *names, *expected;
} Example;

void expect_examples(const char *file, const Example *examples, size_t count);
void expect_cell(Fixture *fixture, Value cell, const char *description);
