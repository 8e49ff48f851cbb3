#include "run.h"

#include "infer/staged.h"

#include <gsl/gsl_statistics_double.h>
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
    Warnings warnings = {};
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

Estimate estimate_mean(const char *source, Method method, size_t draws) {
    Trial run = trial_open(source, method);
    Chain *chain = trial_start(&run, NULL, run.settings.warmup);
    size_t batch_size = draws / BATCHES;
    double means[BATCHES] = {};
    for (size_t draw = 0; draw < BATCHES * batch_size; draw++)
        means[draw / batch_size] += next_result(chain) / (double)batch_size;
    chain->free(chain);
    trial_close(&run);
    return (Estimate){gsl_stats_mean(means, 1, BATCHES), gsl_stats_sd(means, 1, BATCHES) / sqrt(BATCHES)};
}

/* The tolerance is five standard errors, and the error must be small enough to tell. */
void expect_mean(const char *source, Method method, size_t draws, double wanted, double useful_error) {
    Estimate found = estimate_mean(source, method, draws);
    const char *name = method_name(method == METHOD_WALKING ? METHOD_MH : method);
    cr_expect_lt(found.error, useful_error, "error %g by %s in\n%s", found.error, name, source);
    cr_expect_leq(fabs(found.mean - wanted), 5 * found.error + 1e-12 * fabs(wanted),
                  "%g against %g by %s in\n%s", found.mean, wanted, name, source);
}
