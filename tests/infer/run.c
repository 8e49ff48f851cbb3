#include "run.h"

#include "infer/staged.h"

#include <math.h>
#include <string.h>

enum { BATCHES = 40 };

Trial trial_open(const char *source, Method method) {
    Trial run = {test_model_new(source),
                 {.method = method == METHOD_WALKING ? METHOD_MH : method,
                  .seed = 7,
                  .chains = 1,
                  .warmup = WARMUP_BY_METHOD,
                  .thin = 1},
                 NULL};
    Warnings warnings = {0};
    Error error;
    run.sampler = sampler_prepare(&run.model->problem, &run.settings, &warnings, &error);
    cr_assert(run.sampler, "%s in\n%s", error.message, source);
    free(warnings.items);
    if (method == METHOD_WALKING) {
        staged_free(run.sampler->staged);
        run.sampler->staged = NULL;
    }
    return run;
}

void trial_close(Trial *run) {
    sampler_free(run->sampler);
    test_model_free(run->model);
}

Chain *trial_start(const Trial *run, Cursor *checkpoint, size_t steps) {
    Error error;
    Chain *chain = sampler_chain(run->sampler, 0, checkpoint, &error);
    cr_assert(chain, "%s", error.message);
    for (size_t step = 0; step < steps; step++)
        cr_assert(chain->step(chain, &error), "%s", error.message);
    return chain;
}

double next_result(Chain *chain) {
    Error error;
    Draw draw;
    if (!chain->step(chain, &error) || !chain->draw(chain, &draw, &error))
        cr_assert_fail("%s", error.message);
    for (size_t index = 0; index < draw.count; index++)
        if (!strcmp(draw.quantities[index].name, "result"))
            return value_to_double(draw.values[index]);
    return NAN;
}

/* The tolerance is five standard errors by batch means, and the error must be small enough to tell. */
void expect_mean(const char *source, Method method, size_t draws, double wanted, double useful_error) {
    Trial run = trial_open(source, method);
    Chain *chain = trial_start(&run, NULL, run.settings.warmup);
    size_t batch_size = draws / BATCHES;
    double sum = 0;
    double squares = 0;
    for (size_t batch = 0; batch < BATCHES; batch++) {
        double gap = 0;
        for (size_t draw = 0; draw < batch_size; draw++)
            gap += (next_result(chain) - wanted) / (double)batch_size;
        sum += gap;
        squares += gap * gap;
    }
    double standard_error = sqrt((squares - sum * sum / BATCHES) / (BATCHES - 1) / BATCHES);
    cr_expect_lt(standard_error, useful_error, "error %g by %s in\n%s", standard_error,
                 method_name(run.settings.method), source);
    cr_expect_leq(fabs(sum / BATCHES), 5 * standard_error, "%g against %g by %s in\n%s",
                  wanted + sum / BATCHES, wanted, method_name(run.settings.method), source);
    chain->free(chain);
    trial_close(&run);
}
