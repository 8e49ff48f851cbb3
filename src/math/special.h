/* Special functions on single numbers: log tails that never underflow, their slopes, and their inverses. They
   are `const`, so a formula pays nothing for a slope that nobody reads. */
#pragma once

static constexpr double LOG_ROOT_TWO_PI = 0.91893853320467274178;
static constexpr double LOG_PI = 1.14472988584940017414;
/* Above this power, kernels and factors take their forms that are free of cancellation. */
static constexpr double LARGE_POWER = 3000.0;

#define SPECIAL __attribute__((const)) double

SPECIAL special_log_gamma(double x);
SPECIAL special_digamma(double x);
/* log(1 - exp(x)), and -inf from 0 up. */
SPECIAL special_log1m_exp(double x);
/* log(I0(x)) - x. */
SPECIAL special_log_bessel(double x);
SPECIAL special_log_bessel_slope(double x);

SPECIAL special_normal_log_cdf(double x);
SPECIAL special_normal_log_cdf_slope(double x);
SPECIAL special_normal_quantile(double q);

/* The gamma has rate 1, and the beta is that of logit x. */
SPECIAL special_gamma_log_density(double x, double shape);
SPECIAL special_gamma_log_tail(double x, double shape, bool upper);
SPECIAL special_gamma_quantile(double q, double shape);
SPECIAL special_beta_log_density(double logit, double a, double b);
SPECIAL special_beta_log_cdf(double logit, double a, double b);
SPECIAL special_beta_logit_quantile(double q, double a, double b);

SPECIAL special_student_log_density(double x, double df);
SPECIAL special_student_log_cdf(double x, double df);
SPECIAL special_skew_normal_log_cdf(double x, double shape);
SPECIAL special_beta_binomial_log_cdf(double k, double n, double a, double b);
/* The log mass between two angles, at most a turn apart, around a mode of 0. */
SPECIAL special_von_mises_log_arc(double from, double to, double concentration);

/* The smallest double above `low` that has `reached` its goal, or else `high`. At most 64 calls. */
double special_search(bool (*reached)(double x, const void *context), const void *context, double low,
                      double high);
