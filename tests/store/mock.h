/* Chains whose every value is a known function of where it is, and a scratch folder to store them in. */
#pragma once

#include "store/store.h"

#include <criterion/criterion.h>

typedef struct Moment {
    size_t chain, step; /* steps count from 1; 0 is never */
} Moment;

typedef struct Mock {
    Settings settings;
    size_t threads;
    size_t width;             /* of x[0], x[1], ... */
    size_t growth;            /* so many more of them are met at each step */
    bool varied;              /* columns of every type, with gaps; otherwise reals */
    const char *const *names; /* instead of x[...] */
    Value (*value)(const struct Mock *mock, size_t chain, size_t step, size_t column); /* likewise */
    Moment failures[2];
    Moment stop; /* sets the flag during that step */
    bool stops_midway;
    unsigned step_microseconds;
    Recipe recipe;
    RunKind kind;
    /* Filled by the run. */
    atomic_bool stopped;
    Interner labels;
} Mock;

#define MOCK_SETTINGS(chain_count, draw_count)                                                               \
    ((Settings){.method = METHOD_NUTS, .seed = 7, .chains = (chain_count), .draws = (draw_count), .thin = 1})

Value mock_value(const Mock *mock, size_t chain, size_t step, size_t column);
Value mock_label(const Mock *mock, const char *text);
DrawStatistics mock_statistics(size_t chain, size_t step);
size_t mock_step_of(const Mock *mock, size_t draw);
bool same_value(Value left, Value right);

/* Each is undone by mock_free. */
Runner mock_runner(Mock *mock, Sink *sink);
bool mock_record(Mock *mock, Store *store, Error *error);
void mock_free(Mock *mock);
/* Opens the store, adds the run and closes it. */
bool mock_record_at(Mock *mock, const char *path, Error *error);

/* Checks every stored value and statistic, by column and by row. Returns the run's number of draws. */
size_t mock_verify(Mock *mock, Run *run);
size_t mock_verify_at(Mock *mock, const char *path, int64_t number);

/* A suite's .init and .fini: each test works in an empty folder. */
void enter_scratch(void);
void leave_scratch(void);
Buffer read_file(const char *path);
void write_file(const char *path, const void *bytes, size_t length);
size_t count_files(const char *folder);

#define EXPECT_CONTAINS(text, part) cr_expect(strstr(text, part), "`%s` lacks `%s`", text, part)
