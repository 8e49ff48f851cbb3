#include "chains.h"

#include <criterion/criterion.h>
#include <math.h>

NutsSettings default_settings(const Target *target, uint64_t seed) {
    return (NutsSettings){.dimension = target->dimension,
                          .seed = seed,
                          .warmup = NUTS_DEFAULT_WARMUP,
                          .gradient_cost = 20 + 5 * (double)target->dimension,
                          .instructions = instruction_set_best()};
}

Nuts *start_chain(const NutsSettings *settings) {
    Random random =
        random_stream((RandomKey){.seed = settings->seed, .chain = settings->chain, .particle = 1});
    double start[TARGET_LARGEST];
    for (size_t i = 0; i < settings->dimension; i++)
        start[i] = 4 * random_uniform(&random) - 2;
    return nuts_new(settings, start);
}

size_t advance_chain(Nuts *nuts, const Target *target, size_t transitions) {
    size_t gradients = 0;
    for (size_t i = 0; i < transitions; i++)
        for (; nuts_advance(nuts) == NUTS_WANTS_GRADIENT; gradients++)
            nuts_supply(nuts, target->density(target, nuts_query(nuts), nuts_gradient(nuts)));
    return gradients;
}

static void record_chain(Fit *fit, Nuts *nuts, size_t chain) {
    for (size_t draw = 0; draw < fit->length; draw++) {
        fit->gradients += advance_chain(nuts, fit->target, 1);
        fit->divergences += nuts_transition(nuts).divergent;
        fit->acceptance += nuts_transition(nuts).acceptance / (double)(CHAIN_COUNT * fit->length);
        for (size_t i = 0; i < fit->target->dimension; i++)
            fit->draws[(i * CHAIN_COUNT + chain) * fit->length + draw] = nuts_position(nuts)[i];
    }
}

Fit fit_chains(const Target *target, NutsSettings settings, size_t length, const double *start) {
    Fit fit = {target, length, NEW(double, target->dimension * CHAIN_COUNT * length), .least_rank = SIZE_MAX};
    for (settings.chain = 0; settings.chain < CHAIN_COUNT; settings.chain++) {
        Nuts *nuts = start ? nuts_new(&settings, start) : start_chain(&settings);
        fit.gradients += advance_chain(nuts, target, settings.warmup);
        record_chain(&fit, nuts, settings.chain);
        size_t rank = nuts_metric_rank(nuts);
        fit.least_rank = rank < fit.least_rank ? rank : fit.least_rank;
        fit.most_rank = rank > fit.most_rank ? rank : fit.most_rank;
        nuts_free(nuts);
    }
    return fit;
}

static ColumnSummary summarize(const double *numbers, size_t length) {
    Series chains[CHAIN_COUNT];
    for (size_t chain = 0; chain < CHAIN_COUNT; chain++)
        chains[chain] = (Series){numbers + chain * length, length};
    StatsWorkspace *workspace = stats_workspace_new();
    ColumnSummary summary = stats_summarize(workspace, chains, CHAIN_COUNT, 0.9);
    stats_workspace_free(workspace);
    return summary;
}

ColumnSummary fit_summary(const Fit *fit, size_t coordinate) {
    return summarize(fit->draws + coordinate * CHAIN_COUNT * fit->length, fit->length);
}

void expect_average(const Fit *fit, size_t coordinate, double (*function)(double), double exact) {
    size_t count = CHAIN_COUNT * fit->length;
    double *values = NEW(double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = function((fit->draws[coordinate * count + i] - fit->target->means[coordinate]) /
                             fit->target->sds[coordinate]);
    ColumnSummary summary = summarize(values, fit->length);
    free(values);
    cr_expect(fabs(summary.mean - exact) <= 5 * summary.mcse, "coordinate %zu: %g ± %g is not %g", coordinate,
              summary.mean, summary.mcse, exact);
}

static double itself(double z) {
    return z;
}

static double squared(double z) {
    return z * z;
}

void expect_moments(const Fit *fit, double least_ess) {
    for (size_t i = 0; i < fit->target->dimension; i++) {
        ColumnSummary summary = fit_summary(fit, i);
        cr_expect(summary.rhat <= 1.02 && summary.ess_bulk >= least_ess, "coordinate %zu: R-hat %g, ESS %g",
                  i, summary.rhat, summary.ess_bulk);
        expect_average(fit, i, itself, 0);
        expect_average(fit, i, squared, 1);
    }
}

void expect_easy(const Target *target, uint64_t seed, size_t most_gradients) {
    Fit fit = fit_chains(target, default_settings(target, seed), 1000, NULL);
    expect_moments(&fit, 2000);
    cr_expect(!fit.divergences && fit.gradients <= most_gradients, "seed %zu: %zu divergences, %zu gradients",
              (size_t)seed, fit.divergences, fit.gradients);
    free(fit.draws);
}
