#include "stats/checks.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sf_legendre.h>
#include <math.h>

/* p log(p / m) + q log(q / m), where m is their mean. The series keeps the digits that would cancel. */
static double divergence(double p, double q) {
    double gap = fabs(p - q) / (p + q);
    double square = gap * gap;
    if (gap < 0.01)
        return (p + q) / 2 * square * (1 + square / 6 + square * square / 15);
    return (p + q) / 2 * ((1 + gap) * log1p(gap) + (gap < 1 ? (1 - gap) * log1p(-gap) : 0));
}

double stats_weighting_distance(const double *sorted, const double *weights, size_t count) {
    double total = 0;
    for (size_t index = 0; index < count; index++)
        total += weights[index];
    double divergences[2] = {};
    double bounds[2] = {};
    double weighted = 0;
    for (size_t index = 1; index < count; index++) {
        double width = sorted[index] - sorted[index - 1];
        double plain = (double)index / (double)count;
        weighted = fmin(weighted + weights[index - 1] / total, 1);
        divergences[0] += width * divergence(plain, weighted);
        bounds[0] += width * (plain + weighted);
        divergences[1] += width * divergence(1 - plain, 1 - weighted);
        bounds[1] += width * (2 - plain - weighted);
    }
    return sqrt(fmax(divergences[0] / bounds[0], divergences[1] / bounds[1]) / M_LN2);
}

void uniformity_add(Uniformity *uniformity, double number) {
    uniformity->count++;
    for (int degree = 1; degree <= UNIFORMITY_DEGREE; degree++)
        uniformity->sums[degree - 1] += sqrt(2 * degree + 1) * gsl_sf_legendre_Pl(degree, 2 * number - 1);
    Histogram *histogram = &uniformity->histogram;
    histogram->high = 1;
    histogram->bin_count = STATS_BIN_COUNT;
    histogram->counts[(size_t)fmin(number * STATS_BIN_COUNT, STATS_BIN_COUNT - 1)]++;
}

double uniformity_p_value(const Uniformity *uniformity) {
    double squares = 0;
    for (size_t degree = 0; degree < UNIFORMITY_DEGREE; degree++)
        squares += pow(uniformity->sums[degree], 2);
    return gsl_cdf_chisq_Q(squares / (double)uniformity->count, UNIFORMITY_DEGREE);
}
