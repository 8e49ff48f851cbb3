/* Calibration must pass a sound sampler, and catch faults that are planted around it. */
#include "workflow/sbc.h"

#include "../support/model.h"

#include <criterion/criterion.h>

#define MODEL "data y = [0.1, 0.2, 0.3]\nsample mu ~ Normal(0, 1)\nobserve y ~ Normal(mu, 1)\n"

/* The posterior's sd is 0.5. */
typedef double Fault(double mu, double before);

typedef struct Faulty {
    Chain chain;
    Chains sound;
    Chain *inner;
    Fault *fault;
    Value value;
    double before;
} Faulty;

static bool faulty_step(Chain *self, Error *error) {
    Chain *inner = CONTAINER_OF(self, Faulty, chain)->inner;
    return inner->step(inner, error);
}

static bool faulty_draw(Chain *self, Draw *draw, Error *error) {
    Faulty *faulty = CONTAINER_OF(self, Faulty, chain);
    if (!faulty->inner->draw(faulty->inner, draw, error))
        return false;
    faulty->value = value_real(faulty->fault(draw->values->real, faulty->before));
    faulty->before = draw->values->real;
    draw->values = &faulty->value;
    return true;
}

static void faulty_end(Chain *self) {
    Chain *inner = CONTAINER_OF(self, Faulty, chain)->inner;
    inner->free(inner);
}

static Chain *faulty_start(const void *source, size_t index, Cursor *checkpoint, Error *error) {
    Faulty *faulty = (Faulty *)source;
    faulty->inner = faulty->sound.start(faulty->sound.source, index, checkpoint, error);
    return faulty->inner ? &faulty->chain : NULL;
}

static void faulty_free(void *source) {
    Faulty *faulty = source;
    faulty->sound.free(faulty->sound.source);
    free(faulty);
}

static bool plant(Chains *chains, Fault *fault) {
    Faulty *faulty = NEW(Faulty, 1);
    *faulty =
        (Faulty){{.step = faulty_step, .draw = faulty_draw, .free = faulty_end}, *chains, .fault = fault};
    *chains = (Chains){.start = faulty_start, .free = faulty_free, .source = faulty};
    return true;
}

static double shift(double mu, double before) {
    (void)before;
    return mu + 0.15;
}

static double average(double mu, double before) {
    return (mu + before) / 2;
}

static bool shifted(Chains *chains, const Problem *problem, Settings *settings, Warnings *warnings,
                    Error *error) {
    return chains_prepare(chains, problem, settings, warnings, error) && plant(chains, shift);
}

static bool narrowed(Chains *chains, const Problem *problem, Settings *settings, Warnings *warnings,
                     Error *error) {
    return chains_prepare(chains, problem, settings, warnings, error) && plant(chains, average);
}

static bool deaf(Chains *chains, const Problem *problem, Settings *settings, Warnings *warnings,
                 Error *error) {
    settings->method = METHOD_PRIOR;
    return chains_prepare(chains, problem, settings, warnings, error);
}

/* Gives the ranks of the log likelihood and of `mu`, without their names. */
static void calibrate(SbcRequest request, Calibration *found) {
    TestModel *model = test_model_new(MODEL);
    request.settings = (Settings){.method = METHOD_EXACT, .seed = 5, .warmup = WARMUP_BY_METHOD};
    request.simulations = 400;
    Sbc sbc = {};
    Error error;
    cr_assert(sbc_run(&sbc, &model->problem, &request, &error), "%s", error.message);
    cr_assert_eq(sbc.quantities.count, 2);
    cr_expect_eq(sbc.failed, 0);
    found[0] = sbc.quantities.items[0];
    found[1] = sbc.quantities.items[1];
    sbc_free(&sbc);
    test_model_free(model);
}

Test(sbc, passes_a_sound_sampler) {
    Calibration found[2];
    calibrate((SbcRequest){.prepare = chains_prepare}, found);
    cr_expect(!found[0].flagged && !found[1].flagged);
}

Test(sbc, catches_a_bias_of_a_third_of_an_sd) {
    Calibration found[2];
    calibrate((SbcRequest){.prepare = shifted}, found);
    cr_expect(found[1].flagged && found[1].ranks.sums[0] < 0);
}

Test(sbc, catches_a_narrow_posterior) {
    Calibration found[2];
    calibrate((SbcRequest){.prepare = narrowed}, found);
    cr_expect(found[1].flagged && found[1].ranks.sums[1] > 0);
}

Test(sbc, only_the_log_likelihood_catches_a_sampler_that_ignores_the_data) {
    Calibration found[2];
    calibrate((SbcRequest){.prepare = deaf}, found);
    cr_expect(found[0].flagged && !found[1].flagged);
}
