/* The formulas of math/density_operations.h, in the form that math/formulas.h describes. */
#pragma once

#include "math/formulas.h"

#include <gsl/gsl_sf_psi.h>

static inline double log_gamma(double x) {
    int sign = 0;
    return lgamma_r(x, &sign);
}

FORMULA(lgamma) {
    slope[0] = lanes_each(gsl_sf_psi, x[0]);
    return lanes_each(log_gamma, x[0]);
}
