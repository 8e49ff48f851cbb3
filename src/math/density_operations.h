/* The operations that exist for the sake of distributions: X(NAME, formula, operands).

   A kernel and its factor add up to a log density, and mean nothing apart: at large powers a huge term, which
   would cancel, is left out of both. */
#pragma once

#define DENSITY_OPERATIONS(X)                                                                                \
    X(LGAMMA, lgamma, 1)                                                                                     \
    X(LOG_RISING, log_rising, 2)               /* x, n: lgamma(x + n) - lgamma(x) */                         \
    X(TIMES_LOG, times_log, 2)                 /* power, logarithm: their product, or 0 if the power is */   \
    X(LOG_SUB_EXP, log_sub_exp, 2)             /* log(exp(a) - exp(b)), or -inf if b is not below a */       \
    X(LOG_INV_CLOGLOG, log_inv_cloglog, 1)     /* log(1 - exp(-exp(x))) */                                   \
    X(STUDENT_KERNEL, student_kernel, 4)       /* x, loc, scale, df */                                       \
    X(GAMMA_KERNEL, gamma_kernel, 3)           /* shape - 1, x, log x */                                     \
    X(GAMMA_LOG_KERNEL, gamma_log_kernel, 2)   /* shape - 1, log x */                                        \
    X(GAMMA_FACTOR, gamma_factor, 1)           /* shape */                                                   \
    X(BETA_KERNEL, beta_kernel, 4)             /* a - 1, b - 1, log x, log(1 - x) */                         \
    X(BETA_LOGIT_KERNEL, beta_logit_kernel, 3) /* a - 1, b - 1, logit x */                                   \
    X(BETA_FACTOR, beta_factor, 2)             /* a, b */                                                    \
    X(LOG_BESSEL, log_bessel, 1)               /* log(I0(x)) - x */                                          \
    X(LOG_ERF, log_erf, 1)                                                                                   \
    X(NORMAL_LOG_CDF, normal_log_cdf, 1)                                                                     \
    X(STUDENT_LOG_CDF, student_log_cdf, 2)             /* x, df */                                           \
    X(SKEW_NORMAL_LOG_CDF, skew_normal_log_cdf, 2)     /* x, shape */                                        \
    X(GAMMA_LOG_CDF, gamma_log_cdf, 2)                 /* x, shape */                                        \
    X(GAMMA_LOG_SF, gamma_log_sf, 2)                   /* x, shape */                                        \
    X(BETA_LOG_CDF, beta_log_cdf, 3)                   /* logit x, a, b */                                   \
    X(BETA_BINOMIAL_LOG_CDF, beta_binomial_log_cdf, 4) /* k, n, a, b */                                      \
    X(VON_MISES_LOG_ARC, von_mises_log_arc, 3)         /* from, to, concentration */                         \
    X(NORMAL_QUANTILE, normal_quantile, 1)                                                                   \
    X(GAMMA_QUANTILE, gamma_quantile, 2)           /* q, shape */                                            \
    X(BETA_LOGIT_QUANTILE, beta_logit_quantile, 3) /* q, a, b */
