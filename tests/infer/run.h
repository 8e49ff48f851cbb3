/* Chains on models that are given as text. */
#pragma once

#include "../support/model.h"
#include "infer/method.h"

#include <criterion/criterion.h>

typedef struct Trial {
    TestModel *model;
    Settings settings;
    Sampler *sampler;
} Trial;

/* `mh` as it runs where a model cannot be staged. */
#define METHOD_WALKING ((Method)(METHOD_PRIOR + 1))

Trial trial_open(const char *source, Method method);
void trial_close(Trial *run);
Chain *trial_start(const Trial *run, Cursor *checkpoint, size_t steps);
/* Makes a step, and gives the model's `result`. */
double next_result(Chain *chain);

/* Of the model's `result`, with a standard error by batch means. */
typedef struct Estimate {
    double mean, error;
} Estimate;

Estimate estimate_mean(const char *source, Method method, size_t draws);
void expect_mean(const char *source, Method method, size_t draws, double wanted, double useful_error);
