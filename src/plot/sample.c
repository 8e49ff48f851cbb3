#include "plot/sample.h"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* A kernel reaches this many bandwidths, and within them sees about this many draws at most. */
enum { KERNEL_REACH = 4, KERNEL_DRAWS = 400 };

void sample_add(Sample *sample, double number) {
    if (isfinite(number))
        VECTOR_PUSH(sample->numbers, number);
}

/* Silverman's rule, but by the narrowest third of the draws where that is less: it finds one of two humps. */
void sample_settle(Sample *sample) {
    const double *numbers = sample->numbers.items;
    size_t count = sample->numbers.count;
    if (count < 2)
        return;
    gsl_sort(sample->numbers.items, 1, count);
    double spread = gsl_stats_sd(numbers, 1, count);
    for (size_t first = 0; count >= 100 && first + count / 3 < count; first++)
        spread = fmin(spread, 1.4 * (numbers[first + count / 3] - numbers[first]));
    sample->bandwidth = 1.15 * spread * pow((double)count, -0.2);
}

double sample_quantile(const Sample *sample, double share) {
    return sample->numbers.count
               ? gsl_stats_quantile_from_sorted_data(sample->numbers.items, 1, sample->numbers.count, share)
               : NAN;
}

size_t sample_count_below(const Sample *sample, double number) {
    size_t low = 0;
    for (size_t high = sample->numbers.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (sample->numbers.items[middle] < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static double sum_kernels(const Sample *sample, double x, double width) {
    size_t first = sample_count_below(sample, x - KERNEL_REACH * width);
    size_t end = sample_count_below(sample, x + KERNEL_REACH * width);
    size_t stride = 1 + (end - first) / KERNEL_DRAWS;
    double sum = 0;
    for (size_t index = first + stride / 2; index < end; index += stride) {
        double distance = (x - sample->numbers.items[index]) / width;
        sum += exp(-distance * distance / 2);
    }
    return sum * (double)stride / (width * sqrt(2 * M_PI));
}

double sample_density(const Sample *sample, Mesh mesh, size_t place, double low, double high) {
    double x = mesh_place(mesh, place);
    double count = (double)sample->numbers.count;
    if (mesh.whole)
        return (double)(sample_count_below(sample, x + mesh.step / 2) -
                        sample_count_below(sample, x - mesh.step / 2)) /
               (mesh.step * count);
    if (x < low - mesh.step / 2 || x > high + mesh.step / 2)
        return 0 / count;
    double width = fmax(sample->bandwidth, 0.7 * mesh.step);
    return (sum_kernels(sample, x, width) + sum_kernels(sample, 2 * low - x, width) +
            sum_kernels(sample, 2 * high - x, width)) /
           count;
}

/* An odd step keeps each whole number within one place, and the places whole. */
Mesh mesh_between(double low, double high, bool whole, size_t most) {
    if (!whole)
        return (Mesh){low, (high - low) / (double)(most - 1), most, false};
    double span = ceil(high) - floor(low);
    double step = 2 * floor(ceil(span / (double)(most - 1)) / 2) + 1;
    double first = floor(low) + (step - 1) / 2;
    return (Mesh){first, step, (size_t)fmin(floor(span / step) + 1, (double)most), true};
}

double mesh_place(Mesh mesh, size_t place) {
    return mesh.first + (double)place * mesh.step;
}
