#include "infer/nuts/metric.h"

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

void metric_variances(const Metric *metric, double *variances) {
    bool dense = metric->rank == metric->dimension;
    for (size_t i = 0; i < metric->dimension; i++) {
        double sum = dense ? 0 : 1;
        for (size_t row = 0; row < metric->rank; row++) {
            double entry = metric->rows[row * metric->width + i];
            double stretch = metric->stretches[row];
            sum += entry * entry * (dense ? 1 : stretch * (stretch + 2));
        }
        variances[i] = sum * metric->scales[i] * metric->scales[i];
    }
}

double metric_step_cost(const Metric *metric, size_t rank) {
    double width = (double)metric->width;
    double each_row = rank == metric->dimension ? 0.08 * width : 5 + 0.16 * width;
    return 50 + 0.8 * width + (double)rank * each_row;
}
