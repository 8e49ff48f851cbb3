#include "stats/halves.h"

#include <math.h>
#include <string.h>

/* Beyond so many lags, a Fourier transform of them all is cheaper than going on. */
enum { DIRECT_LAG_LIMIT = 512, LINE_NUMBERS = 8 };

void halves_shape(Halves *halves, size_t count, size_t length) {
    halves->count = count;
    halves->length = length;
    halves->stride = (length + STATS_PADDING + LINE_NUMBERS - 1) / LINE_NUMBERS * LINE_NUMBERS;
    if (count * halves->stride > halves->capacity) {
        free(halves->numbers);
        halves->capacity = count * halves->stride;
        halves->numbers = memory_new_aligned(halves->capacity, sizeof(double));
    }
    VECTOR_RESERVE(halves->moments, count);
}

static void fourier_free(Fourier *fourier) {
    gsl_fft_real_wavetable_free(fourier->forward);
    gsl_fft_halfcomplex_wavetable_free(fourier->backward);
    gsl_fft_real_workspace_free(fourier->workspace);
    free(fourier->signal);
}

void halves_free(Halves *halves) {
    free(halves->numbers);
    free(halves->moments.items);
    free(halves->products.items);
    fourier_free(&halves->fourier);
}

void halves_center(Halves *halves, size_t half, double shift) {
    Moments *moments = &halves->moments.items[half];
    *moments = halves->kernels->center(halves_numbers(halves, half), halves->length);
    moments->mean += shift;
}

typedef struct Variances {
    double within, pooled;
} Variances;

static Variances find_variances(const Halves *halves) {
    const Moments *moments = halves->moments.items;
    double count = (double)halves->count;
    double length = (double)halves->length;
    double offset = 0;
    double squares = 0;
    for (size_t half = 0; half < halves->count; half++) {
        offset += (moments[half].mean - moments[0].mean) / count;
        squares += moments[half].squares;
    }
    double between = 0;
    for (size_t half = 0; half < halves->count; half++) {
        double deviation = moments[half].mean - moments[0].mean - offset;
        between += deviation * deviation / (count - 1);
    }
    return (Variances){squares / count / (length - 1), squares / count / length + between};
}

double halves_rhat(const Halves *halves) {
    Variances variances = find_variances(halves);
    return variances.pooled > 0 ? sqrt(variances.pooled / variances.within) : NAN;
}

static void fourier_prepare(Fourier *fourier, size_t length) {
    size_t size = 2;
    while (size < 2 * length)
        size *= 2;
    if (size == fourier->size)
        return;
    fourier_free(fourier);
    *fourier = (Fourier){size, memory_check(gsl_fft_real_wavetable_alloc(size)),
                         memory_check(gsl_fft_halfcomplex_wavetable_alloc(size)),
                         memory_check(gsl_fft_real_workspace_alloc(size)), NEW(double, size)};
}

/* The halves' power spectra add up, so one inverse transform serves them all. */
static void find_all_products(Halves *halves) {
    Fourier *fourier = &halves->fourier;
    fourier_prepare(fourier, halves->length);
    size_t size = fourier->size;
    double *signal = fourier->signal;
    halves->products.count = 0;
    VECTOR_EXTEND(halves->products, size);
    double *power = halves->products.items;
    for (size_t half = 0; half < halves->count; half++) {
        memcpy(signal, halves_numbers(halves, half), halves->length * sizeof *signal);
        memset(signal + halves->length, 0, (size - halves->length) * sizeof *signal);
        gsl_fft_real_transform(signal, 1, size, fourier->forward, fourier->workspace);
        /* Real parts lie at 0 and at the odd places, each followed by its imaginary part. */
        power[0] += signal[0] * signal[0];
        for (size_t place = 1; place < size; place++)
            power[(place - 1) | 1] += signal[place] * signal[place];
    }
    gsl_fft_halfcomplex_inverse(power, 1, size, fourier->backward, fourier->workspace);
}

static void find_more_products(Halves *halves) {
    size_t lag = halves->products.count;
    if (lag >= DIRECT_LAG_LIMIT) {
        find_all_products(halves);
        return;
    }
    VECTOR_EXTEND(halves->products, lag + STATS_LAG_BATCH);
    for (size_t half = 0; half < halves->count; half++)
        halves->kernels->add_products(halves_numbers(halves, half), halves->length, lag,
                                      halves->products.items + lag);
}

static double autocorrelation(Halves *halves, Variances variances, size_t lag) {
    while (halves->products.count <= lag)
        find_more_products(halves);
    double covariance = halves->products.items[lag] / (double)(halves->count * halves->length);
    return 1 - (variances.within - covariance) / variances.pooled;
}

/* Geyer's initial monotone sequence: pairs of lags are summed while they are positive. The even lag of the
   first pair that is left out still counts once, which steadies the figure for antithetic chains. */
double halves_ess(Halves *halves) {
    Variances variances = find_variances(halves);
    if (!(variances.pooled > 0))
        return NAN;
    halves->products.count = 0;
    double even = 1;
    double pair = even + autocorrelation(halves, variances, 1);
    double smallest = pair;
    double sum = 0;
    for (size_t lag = 2; lag + 2 < halves->length && pair > 0; lag += 2) {
        smallest = pair < smallest ? pair : smallest;
        sum += smallest;
        even = autocorrelation(halves, variances, lag);
        pair = even + autocorrelation(halves, variances, lag + 1);
    }
    double draws = (double)(halves->count * halves->length);
    double time = -1 + 2 * sum + (even > 0 || pair >= 0 ? even : 0);
    return draws / fmax(time, 1 / log10(draws));
}
