#include "targets.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_sf_psi.h>
#include <math.h>

static const double PREDICTOR_MEAN = 100, GROUP_ROWS = 50, WALL = -2, BOX = 3;

static Target with_moments(Target target, double mean, double sd) {
    for (size_t i = 0; i < target.dimension; i++) {
        target.means[i] = mean;
        target.sds[i] = sd;
    }
    return target;
}

static double score(const Target *target, const double *x, size_t i) {
    return (x[i] - target->means[i]) / target->sds[i];
}

static double normal(const Target *target, const double *x, double *gradient) {
    double count = (double)target->dimension;
    double mean = 0;
    for (size_t i = 0; i < target->dimension; i++)
        mean += score(target, x, i) / count;
    double square = 0;
    for (size_t i = 0; i < target->dimension; i++) {
        double z = score(target, x, i);
        double pull = (z - mean) / (1 - target->shape) + mean / (1 + (count - 1) * target->shape);
        gradient[i] = -pull / target->sds[i];
        square += z * pull;
    }
    return -square / 2;
}

Target target_normal(size_t dimension, double correlation) {
    return with_moments((Target){.dimension = dimension, .density = normal, .shape = correlation}, 0, 1);
}

static double chain(const Target *target, const double *x, double *gradient) {
    double square = 0;
    for (size_t i = 0; i < target->dimension; i++) {
        double shock = score(target, x, i) - (i ? target->shape * score(target, x, i - 1) : 0);
        double pull = i ? shock / (1 - target->shape * target->shape) : shock;
        gradient[i] = -pull / target->sds[i];
        if (i)
            gradient[i - 1] += target->shape * pull / target->sds[i - 1];
        square += shock * pull;
    }
    return -square / 2;
}

Target target_chain(size_t dimension, double correlation) {
    return with_moments((Target){.dimension = dimension, .density = chain, .shape = correlation}, 0, 1);
}

void target_spread(Target *target, double smallest, double largest) {
    for (size_t i = 0; i < target->dimension; i++)
        target->sds[i] = smallest * pow(largest / smallest, (double)i / (double)(target->dimension - 1));
}

static double regression(const Target *target, const double *x, double *gradient) {
    size_t last = target->dimension - 1;
    double total = 0;
    for (size_t i = 1; i < last; i++)
        total += x[i] - 1;
    double offset = x[0] - target->level + PREDICTOR_MEAN * total;
    double weight = target->rows * exp(-2 * x[last]);
    double misfit = target->noise * target->noise + offset * offset;
    for (size_t i = 1; i < last; i++) {
        double pull = (1 - target->shape) * (x[i] - 1) + target->shape * total;
        gradient[i] = -weight * (pull + PREDICTOR_MEAN * offset);
        misfit += pull * (x[i] - 1);
    }
    gradient[0] = -weight * offset;
    gradient[last] = weight * misfit - target->rows;
    return -weight * misfit / 2 - target->rows * x[last];
}

Target target_regression(size_t slopes, double correlation, double rows, double level, double noise) {
    Target target = {slopes + 2, regression, correlation, level, noise, rows, {}, {}};
    double count = (double)slopes;
    double degrees = rows - count - 1;
    double unit = noise / sqrt(degrees - 2);
    double along = 1 / (1 + (count - 1) * correlation);
    target = with_moments(target, 1, unit * sqrt((1 - correlation * along) / (1 - correlation)));
    target.means[0] = level;
    target.sds[0] = unit * sqrt(1 + PREDICTOR_MEAN * PREDICTOR_MEAN * count * along);
    target.means[slopes + 1] = log(noise) + (log(rows / 2) - gsl_sf_psi(degrees / 2)) / 2;
    target.sds[slopes + 1] = sqrt(gsl_sf_psi_1(degrees / 2)) / 2;
    return target;
}

static double group_offset(size_t i) {
    return i % 2 ? 5 : -5;
}

static double hierarchy(const Target *target, const double *x, double *gradient) {
    double groups = (double)target->dimension - 3;
    double between = exp(-2 * x[0]);
    double within = GROUP_ROWS * exp(-2 * x[1]);
    double spread = 0;
    double misfit = groups;
    gradient[2] = 0;
    for (size_t i = 3; i < target->dimension; i++) {
        double effect = x[i] - x[2];
        double residual = x[i] - target->level - group_offset(i);
        gradient[i] = -between * effect - within * residual;
        gradient[2] += between * effect;
        spread += effect * effect;
        misfit += residual * residual;
    }
    gradient[0] = between * spread - (groups - 1);
    gradient[1] = within * misfit - groups * GROUP_ROWS;
    return -(between * spread + within * misfit) / 2 - (groups - 1) * x[0] - groups * GROUP_ROWS * x[1];
}

Target target_hierarchy(size_t groups, double level) {
    double count = (double)groups;
    Target target = with_moments((Target){.dimension = groups + 3, .density = hierarchy, .level = level},
                                 level, 1 / sqrt(GROUP_ROWS - 1));
    for (size_t i = 3; i < target.dimension; i++)
        target.means[i] += group_offset(i) * (1 - 1 / (25 * GROUP_ROWS));
    target.means[0] = log(5) + (log(count / 2) - gsl_sf_psi(count / 2 - 1)) / 2;
    target.sds[0] = sqrt(gsl_sf_psi_1(count / 2 - 1)) / 2;
    target.means[1] = log(GROUP_ROWS / (GROUP_ROWS - 1)) / 2;
    target.sds[1] = 1 / sqrt(2 * count * (GROUP_ROWS - 1));
    target.sds[2] = 5 / sqrt(count - 4);
    return target;
}

static double student(const Target *target, const double *x, double *gradient) {
    double total = 0;
    for (size_t i = 0; i < target->dimension; i++) {
        double offset = x[i] - target->means[i];
        gradient[i] = -(target->shape + 1) * offset / (target->shape + offset * offset);
        total -= (target->shape + 1) / 2 * log1p(offset * offset / target->shape);
    }
    return total;
}

Target target_student(size_t dimension, double degrees) {
    return with_moments((Target){.dimension = dimension, .density = student, .shape = degrees}, 0,
                        degrees > 2 ? sqrt(degrees / (degrees - 2)) : INFINITY);
}

static double log_gamma(const Target *target, const double *x, double *gradient) {
    double total = 0;
    for (size_t i = 0; i < target->dimension; i++) {
        gradient[i] = target->shape - exp(x[i]);
        total += target->shape * x[i] - exp(x[i]);
    }
    return total;
}

Target target_log_gamma(size_t dimension, double shape) {
    return with_moments((Target){.dimension = dimension, .density = log_gamma, .shape = shape},
                        gsl_sf_psi(shape), sqrt(gsl_sf_psi_1(shape)));
}

static double funnel(const Target *target, const double *x, double *gradient) {
    double precision = exp(-x[0]);
    double count = (double)target->dimension - 1;
    double square = 0;
    for (size_t i = 1; i < target->dimension; i++) {
        gradient[i] = -precision * x[i];
        square += precision * x[i] * x[i];
    }
    double z = score(target, x, 0);
    gradient[0] = (square - count) / 2 - z / target->sds[0];
    return -(z * z + square + count * x[0]) / 2;
}

Target target_funnel(size_t dimension, double spread) {
    Target target =
        with_moments((Target){.dimension = dimension, .density = funnel}, 0, exp(spread * spread / 4));
    target.sds[0] = spread;
    return target;
}

static double walled(const Target *target, const double *x, double *gradient) {
    double total = 0;
    for (size_t i = 0; i < target->dimension; i++) {
        gradient[i] = x[i] < WALL ? target->shape : -x[i];
        total += x[i] < WALL ? target->shape : -x[i] * x[i] / 2;
    }
    return total;
}

Target target_walled(size_t dimension, double beyond) {
    double mean = gsl_ran_ugaussian_pdf(WALL) / gsl_cdf_ugaussian_Q(WALL);
    return with_moments((Target){.dimension = dimension, .density = walled, .shape = beyond}, mean,
                        sqrt(1 + WALL * mean - mean * mean));
}

static double box(const Target *target, const double *x, double *gradient) {
    double total = 0;
    for (size_t i = 0; i < target->dimension; i++) {
        gradient[i] = 0;
        total += fabs(x[i]) < BOX ? 0 : -INFINITY;
    }
    return total;
}

Target target_box(size_t dimension) {
    return with_moments((Target){.dimension = dimension, .density = box}, 0, BOX / sqrt(3));
}
