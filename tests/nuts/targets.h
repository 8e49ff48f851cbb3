/* Densities whose means and standard deviations are known exactly. */
#pragma once

#include <stddef.h>

enum { TARGET_LARGEST = 1024 };

typedef struct Target {
    size_t dimension;
    double (*density)(const struct Target *target, const double *x, double *gradient);
    double shape, level, noise, rows;
    double means[TARGET_LARGEST], sds[TARGET_LARGEST];
} Target;

/* Normals with one correlation between all pairs, or between neighbours in a chain. Their means and sds start
   as 0 and 1, and may be changed. */
Target target_normal(size_t dimension, double correlation);
Target target_chain(size_t dimension, double correlation);
/* Spreads the sds evenly in their logarithm. */
void target_spread(Target *target, double smallest, double largest);

/* An intercept, slopes and log sigma under flat priors. The predictors have a mean of 100, an sd of 1 and one
   correlation; the intercept is `level`, the slopes are 1 and the residuals' sd is `noise`. */
Target target_regression(size_t slopes, double correlation, double rows, double level, double noise);
/* Log tau, log sigma, mu and the centred effects of groups with 50 rows each, around `level`. Its answers are
   those of the normal approximation. */
Target target_hierarchy(size_t groups, double level);
Target target_student(size_t dimension, double degrees);
/* The logarithms of gamma variables. */
Target target_log_gamma(size_t dimension, double shape);
/* The first coordinate has an sd of `spread`, and is the log variance of the rest. */
Target target_funnel(size_t dimension, double spread);
/* Normals cut off below -2 by the log density `beyond`. */
Target target_walled(size_t dimension, double beyond);
/* Uniform from -3 to 3. */
Target target_box(size_t dimension);
