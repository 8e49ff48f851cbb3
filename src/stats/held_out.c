/* Leave-one-out figures (Vehtari, Gelman and Gabry 2017) from a stream of draws, and their stacking. */
#include "stats/psis.h"

#include <float.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

enum { MOST_EXCHANGES = 1000, BISECTIONS = 40 };

static size_t room_for(size_t tail) {
    return 2 * (tail + 1);
}

HeldOut held_out_open(size_t tail) {
    return (HeldOut){NEW(double, room_for(tail)), .tail = tail, .cutoff = -INFINITY, .peak = -INFINITY};
}

void held_out_close(HeldOut *row) {
    free(row->ratios);
    row->ratios = NULL;
}

/* Keeps the tail and one more. */
static void shed(HeldOut *row) {
    size_t shed = row->count > row->tail ? row->count - row->tail - 1 : 0;
    double cutoff = gsl_stats_select(row->ratios, 1, row->count, shed);
    row->body *= exp(row->cutoff - cutoff);
    row->cutoff = cutoff;
    for (size_t index = 0; index < shed; index++)
        row->body += exp(row->ratios[index] - cutoff);
    row->count -= shed;
    memmove(row->ratios, row->ratios + shed, row->count * sizeof *row->ratios);
}

void held_out_add(HeldOut *row, const double *log_likelihoods, size_t count, size_t stride) {
    row->draws += count;
    double reach =
        exp(-row->peak - row->cutoff); /* a weight is this over the likelihood, which saves an exp */
    for (size_t draw = 0; draw < count; draw++) {
        double log_likelihood = log_likelihoods[draw * stride];
        if (log_likelihood > row->peak) {
            row->mass *= exp(row->peak - log_likelihood);
            row->peak = log_likelihood;
            reach = exp(-row->peak - row->cutoff);
        }
        double likelihood = exp(log_likelihood - row->peak);
        row->mass += likelihood;
        if (-log_likelihood <= row->cutoff) {
            row->body += reach >= DBL_MIN ? reach / likelihood : exp(-log_likelihood - row->cutoff);
            continue;
        }
        row->ratios[row->count++] = -log_likelihood;
        if (row->count == room_for(row->tail)) {
            shed(row);
            reach = exp(-row->peak - row->cutoff);
        }
    }
}

/* A weight that is not smoothed, times its likelihood, is 1. */
HeldOutFigures held_out_finish(HeldOut *row) {
    shed(row);
    gsl_sort(row->ratios, 1, row->count);
    double *smoothed = memory_copy(row->ratios, row->count, sizeof *smoothed);
    double shape = psis_smooth_tail(smoothed, row->count);
    double largest = smoothed[row->count - 1];
    double lift = 0;
    for (size_t rank = 0; rank < row->count; rank++)
        lift = fmax(lift, smoothed[rank] - row->ratios[rank]);
    double weights = row->body * exp(row->cutoff - largest);
    double products = (double)(row->draws - row->count) * exp(-lift);
    for (size_t rank = 0; rank < row->count; rank++) {
        weights += exp(smoothed[rank] - largest);
        products += exp(smoothed[rank] - row->ratios[rank] - lift);
    }
    free(smoothed);
    double elpd = log(products / weights) + lift - largest;
    return (HeldOutFigures){elpd, row->peak + log(row->mass / (double)row->draws) - elpd, shape};
}

double psis_sum_error(const double *figures, size_t count) {
    return sqrt(gsl_stats_tss(figures, 1, count));
}

/* Of the mix's log score, once `step` of weight has gone from one model to another. */
static double slope_at(const double *gaining, const double *losing, const double *mix, size_t rows,
                       double step) {
    double slope = 0;
    for (size_t row = 0; row < rows; row++)
        slope += (gaining[row] - losing[row]) / (mix[row] + step * (gaining[row] - losing[row]));
    return slope;
}

/* Moves weight from the model that helps least to the one that helps most. False once nothing is gained. */
static bool exchange(const double *densities, size_t models, size_t rows, double *weights, double *mix) {
    memset(mix, 0, rows * sizeof *mix);
    for (size_t cell = 0; cell < models * rows; cell++)
        mix[cell % rows] += weights[cell / rows] * densities[cell];
    size_t best = 0;
    size_t worst = 0;
    double most = -INFINITY;
    double least = INFINITY;
    for (size_t model = 0; model < models; model++) {
        double help = 0;
        for (size_t row = 0; row < rows; row++)
            help += densities[model * rows + row] / mix[row];
        best = help > most ? model : best;
        most = fmax(most, help);
        worst = weights[model] > 0 && help < least ? model : worst;
        least = worst == model && weights[model] > 0 ? help : least;
    }
    if (!(most - least > 1e-9 * (double)rows))
        return false;
    double low = 0;
    double high = weights[worst];
    for (int halving = 0; halving < BISECTIONS; halving++) {
        double middle = (low + high) / 2;
        bool rising = slope_at(densities + best * rows, densities + worst * rows, mix, rows, middle) > 0;
        *(rising ? &low : &high) = middle;
    }
    weights[best] += high;
    weights[worst] -= high;
    return true;
}

void psis_stack(const double *const *elpd, size_t models, size_t rows, double *weights) {
    double *densities = NEW(double, models *rows);
    for (size_t row = 0; row < rows; row++) {
        double peak = -INFINITY;
        for (size_t model = 0; model < models; model++)
            peak = fmax(peak, elpd[model][row]);
        for (size_t model = 0; model < models; model++)
            densities[model * rows + row] = exp(elpd[model][row] - peak);
    }
    for (size_t model = 0; model < models; model++)
        weights[model] = 1 / (double)models;
    double *mix = NEW(double, rows);
    for (int round = 0; round < MOST_EXCHANGES && exchange(densities, models, rows, weights, mix);)
        round++;
    free(mix);
    free(densities);
}
