/* The halves of the chains, side by side, and the R-hat and effective sample size of what they hold. */
#pragma once

#include "base/base.h"
#include "stats/kernels.h"

#include <gsl/gsl_fft_halfcomplex.h>
#include <gsl/gsl_fft_real.h>

typedef struct Fourier {
    size_t size;
    gsl_fft_real_wavetable *forward;
    gsl_fft_halfcomplex_wavetable *backward;
    gsl_fft_real_workspace *workspace;
    double *signal;
} Fourier;

/* Starts zeroed but for `kernels`. Call halves_shape, then fill and center each half, then read the figures.
 */
typedef struct Halves {
    const StatsKernels *kernels;
    size_t count, length, stride;
    double *numbers;
    size_t capacity;
    VECTOR(Moments) moments;
    VECTOR(double) products; /* of each lag so far, summed over the halves */
    Fourier fourier;
} Halves;

void halves_shape(Halves *halves, size_t count, size_t length);
void halves_free(Halves *halves);

static inline double *halves_numbers(const Halves *halves, size_t half) {
    return halves->numbers + half * halves->stride;
}

/* `shift` was subtracted from the half. If that is its first number, a stuck half has a variance of exactly
 * 0. */
void halves_center(Halves *halves, size_t half, double shift);

/* Both are NaN if all the numbers are equal. */
double halves_rhat(const Halves *halves);
double halves_ess(Halves *halves);
