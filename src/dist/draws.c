/* Samplers for the cases where GSL's underflow, wrap around or keep too few bits. */
#include "dist/kind.h"
#include "math/special_lanes.h"

#include <gsl/gsl_randist.h>

/* GSL's counts are right up to here. Larger ones are split at an order statistic until they fit. */
static constexpr double LARGE_COUNT = 1e6;

double draw_by_quantile(const Distribution *self, Random *random) {
    return self->kind->scalar.quantile(NULL, self, NUMBER(random_uniform(random))).number;
}

double draw_exponential(Random *random) {
    return -log(random_uniform(random));
}

/* Marsaglia and Tsang's method, for a shape from 1 up. */
static double draw_plain_gamma(Random *random, double shape) {
    double center = shape - 1.0 / 3;
    for (;;) {
        double normal = random_normal(random);
        double step = normal / (3 * sqrt(center));
        if (step <= -1)
            continue;
        double growth = step * (3 + step * (3 + step));
        double cube = pow(1 + step, 3);
        double excess = fabs(growth) < 0.2 ? log1p_excess(growth) : log(cube) - growth;
        if (-draw_exponential(random) < 0.5 * normal * normal + center * excess)
            return center * cube;
    }
}

double draw_log_gamma(Random *random, double shape) {
    if (shape >= 1)
        return log(draw_plain_gamma(random, shape));
    double boosted = log(draw_plain_gamma(random, shape + 1));
    return fmax(boosted - draw_exponential(random) / shape, -DBL_MAX);
}

double draw_gamma(Random *random, double shape) {
    return shape >= 1 ? draw_plain_gamma(random, shape) : exp(draw_log_gamma(random, shape));
}

double draw_beta(Random *random, double a, double b) {
    if (a >= 1 && b >= 1) {
        double first = draw_plain_gamma(random, a);
        return first / (first + draw_plain_gamma(random, b));
    }
    double log_first = draw_log_gamma(random, a);
    return 1 / (1 + exp(draw_log_gamma(random, b) - log_first));
}

double draw_student_multiple(Random *random, double df) {
    return fmin(exp(0.5 * (log(0.5 * df) - draw_log_gamma(random, 0.5 * df))), 1e150);
}

double draw_binomial(Random *random, double trials, double p) {
    double successes = 0;
    while (trials > LARGE_COUNT && p > 0 && p < 1) {
        double half = ceil(0.5 * trials);
        double median = draw_beta(random, half, trials - half + 1);
        if (median <= p) {
            successes += half;
            trials -= half;
            p = (p - median) / (1 - median);
        } else {
            trials = half - 1;
            p /= median;
        }
    }
    if (!(p > 0 && p < 1))
        return successes + (p >= 1 ? trials : 0);
    gsl_rng generator = random_gsl(random);
    return successes + gsl_ran_binomial(&generator, p, (unsigned)trials);
}

double draw_poisson(Random *random, double mean) {
    double count = 0;
    for (mean = fmin(mean, 1e300); mean > LARGE_COUNT;) {
        double arrivals = floor(0.875 * mean);
        double time = draw_plain_gamma(random, arrivals);
        if (time >= mean)
            return count + draw_binomial(random, arrivals - 1, mean / time);
        count += arrivals;
        mean -= time;
    }
    gsl_rng generator = random_gsl(random);
    return count + gsl_ran_poisson(&generator, mean);
}

size_t draw_position(Random *random, Value chances, const Real *log_total) {
    double left = random_uniform(random);
    size_t last_possible = 0;
    for (size_t index = 0; index < array_length(chances) && left > 0; index++) {
        double p = value_to_double(array_item(chances, index));
        p = log_total ? exp(p - log_total->number) : p;
        last_possible = p > 0 ? index : last_possible;
        left -= p;
    }
    return last_possible;
}
