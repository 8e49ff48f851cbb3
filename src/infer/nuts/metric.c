#include "infer/nuts/metric.h"

#include <gsl/gsl_cblas.h>

Metric metric_new(size_t dimension) {
    size_t width = padded_width(dimension);
    return (Metric){.dimension = dimension,
                    .width = width,
                    .scales = padded_new(1, width),
                    .stretches = padded_new(1, width),
                    .loadings = padded_new(1, width),
                    .scaled = padded_new(1, width)};
}

void metric_free(Metric *metric) {
    free(metric->scales);
    free(metric->rows);
    free(metric->stretches);
    free(metric->loadings);
    free(metric->scaled);
}

void metric_set_rank(Metric *metric, size_t rank) {
    for (size_t row = 0; row < metric->rank; row++)
        metric->stretches[row] = 0;
    free(metric->rows);
    metric->rows = rank ? padded_new(rank, metric->width) : NULL;
    metric->rank = rank;
}

MetricEntry metric_entry(const Metric *metric, size_t i) {
    MetricEntry entry = {1, 1, 0};
    for (size_t row = 0; row < metric->rank; row++) {
        double loading = metric->rows[row * metric->width + i];
        double variance = (1 + metric->stretches[row]) * (1 + metric->stretches[row]);
        entry.leverage += loading * loading;
        entry.variance += loading * loading * (variance - 1);
        entry.precision += loading * loading * (1 / variance - 1);
    }
    return entry;
}

static double dense_variance(const Metric *metric, size_t i) {
    const double *row = metric->rows + i * metric->width;
    return cblas_ddot((int)metric->dimension, row, 1, row, 1);
}

void metric_variances(const Metric *metric, double *variances) {
    bool dense = metric->rank == metric->dimension;
    for (size_t i = 0; i < metric->dimension; i++)
        variances[i] = metric->scales[i] * metric->scales[i] *
                       (dense ? dense_variance(metric, i) : metric_entry(metric, i).variance);
}

double metric_step_cost(const Metric *metric, size_t rank) {
    double width = (double)metric->width;
    double each_row = rank == metric->dimension ? 0.08 * width : 5 + 0.16 * width;
    return 50 + 0.8 * width + (double)rank * each_row;
}
