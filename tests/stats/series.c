#include "series.h"

#include <math.h>

static double next_uniform(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)(*state >> 11) * 0x1p-53;
}

static double shaped(Shape shape, double x) {
    switch (shape) {
    case HEAVY:
        return 1 / (x * x * x);
    case COUNTS:
        return floor(3 * x);
    case BOOLEAN:
        return x > 0.3;
    case QUARTERS:
        return floor(8 * x) / 4;
    case FAR:
        return 5e7 + x;
    default:
        return x;
    }
}

double *series_make(Recipe recipe, uint64_t seed) {
    double *draws = NEW(double, recipe.chains *recipe.length);
    for (size_t chain = 0; chain < recipe.chains; chain++) {
        double x = 0;
        for (size_t index = 0; index < recipe.length; index++) {
            double noise = next_uniform(&seed);
            noise -= next_uniform(&seed);
            if (recipe.shape != STICKY || next_uniform(&seed) < 0.25)
                x = recipe.memory * x + noise;
            draws[chain * recipe.length + index] =
                shaped(recipe.shape, x * (1 + recipe.spread * (double)chain) + recipe.drift * (double)chain);
        }
    }
    return draws;
}

ColumnSummary series_summarize(const double *draws, size_t chains, size_t length) {
    Series *series = NEW(Series, chains);
    for (size_t chain = 0; chain < chains; chain++)
        series[chain] = (Series){draws + chain * length, length};
    StatsWorkspace *workspace = stats_workspace_new();
    ColumnSummary summary = stats_summarize(workspace, series, chains, 0.94);
    stats_workspace_free(workspace);
    free(series);
    return summary;
}
