#include "workflow/weights.h"

#include "stats/stats.h"

bool run_is_weighted(const RunFacts *facts) {
    return method_draws(facts->settings.method) == DRAWS_WEIGHTED;
}

double *run_weights(Run *run, Error *error) {
    size_t count = run_facts(run)->total_draws;
    DrawStatistics *statistics = NEW(DrawStatistics, count);
    double *weights = run_statistics(run, statistics, error) ? NEW(double, count) : NULL;
    for (size_t draw = 0; weights && draw < count; draw++)
        weights[draw] = statistics[draw].log_weight;
    if (weights)
        stats_weights_from_logs(weights, count);
    free(statistics);
    return weights;
}

size_t *run_resample(Run *run, Error *error) {
    size_t count = run_facts(run)->total_draws;
    double *weights = run_weights(run, error);
    size_t *picks = weights ? NEW(size_t, count) : NULL;
    if (picks && count)
        stats_resample(weights, count, 0.5, picks, count);
    free(weights);
    return picks;
}
