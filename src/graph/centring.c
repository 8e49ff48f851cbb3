#include "graph/centring.h"

#include <assert.h>
#include <math.h>
#include <string.h>

static const double LOG_ROOT_TWO_PI = 0.9189385332046727;

static bool is_candidate(const Site *site, const Spread *spread) {
    if (value_deep_flags(site_distribution(site)) & (FROM_DISCRETE | FROM_PICKING))
        return false;
    return real_any_symbol(spread_factor(spread), spread->count * spread->count);
}

/* In a recurrence, the later steps' data reach an element too. That is their sum, in the steady state. */
static Real pull_strength(Algebra *algebra, const Pull *pull, Real scale) {
    Real own = real_multiply(algebra, real_number(pull->precision), REAL(algebra, SQUARE, scale));
    if (pull->persistence == 0)
        return own;
    Real half = real_multiply(algebra, real_number(0.5),
                              real_add(algebra, own, real_number(pull->persistence * pull->persistence - 1)));
    return real_add(algebra, half, REAL(algebra, SQRT, real_add(algebra, REAL(algebra, SQUARE, half), own)));
}

/* One element given its location and scale: value = keep * location + (1 - keep) * target + scale * root * u.
 */
typedef struct Blend {
    Real keep, root, yield;
} Blend;

static Blend blend_of(Algebra *algebra, const Pull *pull, Real scale) {
    Real strength = pull_strength(algebra, pull, scale);
    Real keep = real_divide(algebra, real_number(1), real_add(algebra, real_number(1), strength));
    return (Blend){keep, REAL(algebra, SQRT, keep), real_multiply(algebra, strength, keep)};
}

/* m, from `values` that start at the coordinate `first`. */
static Real tied_target(Algebra *algebra, const Pull *pull, const Real *values, size_t first) {
    assert(values || !pull->tie_count);
    Real target = real_number(pull->target);
    for (const Tie *tie = pull->ties; pull->tie_count && tie < pull->ties + pull->tie_count; tie++)
        target = real_add(algebra, target,
                          real_multiply(algebra, real_number(tie->slope), values[tie->coordinate - first]));
    return target;
}

/* `white` is the value in the prior's units. Gives log(root). */
static Real place_element(Algebra *algebra, const Pull *pull, Real target, Real location, Real scale,
                          Real coordinate, Real *white, Real *value) {

    if (pull->precision == 0) {
        *white = coordinate;
        *value = real_add(algebra, location, real_multiply(algebra, scale, coordinate));
        return real_number(0);
    }
    Blend blend = blend_of(algebra, pull, scale);
    Real own = real_multiply(algebra, blend.root, coordinate);
    Real offset =
        real_add(algebra, real_multiply(algebra, blend.yield, target), real_multiply(algebra, scale, own));
    *value = real_add(algebra, real_multiply(algebra, blend.keep, location), offset);
    *white = real_add(algebra, own,
                      real_multiply(algebra, real_divide(algebra, blend.yield, scale),
                                    real_subtract(algebra, target, location)));
    return REAL(algebra, LOG, blend.root);
}

static Real location_at(const Spread *spread, size_t element) {
    return value_to_real(spread->matrix ? array_item(spread->location, element) : spread->location);
}

static Real log_diagonal(Algebra *algebra, const Real *matrix, size_t count, Real *scratch) {
    for (size_t element = 0; element < count; element++)
        scratch[element] = REAL(algebra, LOG, matrix[element * (count + 1)]);
    return real_sum(algebra, scratch, count);
}

/* An entry of the factor, less what the row's ties explain. */
static Real untied_entry(Algebra *algebra, const Pull *pull, const Spread *spread, size_t first, size_t row,
                         size_t column) {
    Real entry = spread->matrix[row * spread->count + column];
    for (size_t index = 0; index < pull->tie_count; index++) {
        size_t other = pull->ties[index].coordinate - first;
        if (other >= column)
            entry = real_subtract(algebra, entry,
                                  real_multiply(algebra, real_number(pull->ties[index].slope),
                                                spread->matrix[other * spread->count + column]));
    }
    return entry;
}

/* With untied factor L and precisions H, a vector's white form has precision I + L'HL = T'T. T is lower
   triangular, like L, so each element depends only on the coordinates up to its own; it is a Cholesky factor
   read backwards. Gives T followed by the shift T'^-1 L'H (m - location), to be freed. */
static Real *pull_vector(Algebra *algebra, const Pull *pulls, size_t first, const Spread *spread) {
    size_t count = spread->count;
    size_t last = count - 1;
    size_t size = count * count;
    MatrixShape square = {count, count, count};
    MatrixShape column = {count, count, 1};
    Real *triangle = NEW(Real, 4 * size + 3 * count);
    Real *shift = triangle + size;
    Real *weighted = shift + count;   /* L'H with its rows backwards */
    Real *mirrored = weighted + size; /* L with its columns backwards */
    Real *product = mirrored + size;
    Real *gaps = product + size;
    Real *locations = gaps + count;
    for (size_t row = 0; row < count; row++) {
        for (size_t at = 0; at <= row; at++) {
            Real entry = untied_entry(algebra, &pulls[row], spread, first, row, at);
            mirrored[row * count + last - at] = entry;
            weighted[(last - at) * count + row] =
                real_multiply(algebra, real_number(pulls[row].precision), entry);
        }
        locations[row] = location_at(spread, row);
        gaps[row] =
            real_subtract(algebra, tied_target(algebra, &pulls[row], locations, first), locations[row]);
    }
    real_matrix(algebra, MATRIX_PRODUCT, column, weighted, gaps, shift);
    real_matrix(algebra, MATRIX_PRODUCT, square, weighted, mirrored, product);
    for (size_t row = 0; row < count; row++)
        product[row * (count + 1)] = real_add(algebra, product[row * (count + 1)], real_number(1));
    Real *root = weighted;
    real_matrix(algebra, MATRIX_CHOLESKY, square, product, NULL, root);
    real_matrix(algebra, MATRIX_SOLVE_LOWER, column, root, shift, gaps);
    for (size_t row = 0; row < count; row++) {
        for (size_t at = 0; at <= row; at++)
            triangle[row * count + at] = root[(last - at) * count + last - row];
        shift[row] = gaps[last - row];
    }
    return triangle;
}

/* white = T^-1 (shift + u). Gives log det T. */
static Real whiten_pulled(Algebra *algebra, const Pull *pulls, size_t first, const Spread *spread,
                          const Real *coordinates, Real *white) {
    size_t count = spread->count;
    Real *triangle = pull_vector(algebra, pulls, first, spread);
    Real *shift = triangle + count * count;
    for (size_t row = 0; row < count; row++)
        shift[row] = real_add(algebra, shift[row], coordinates[row]);
    real_matrix(algebra, MATRIX_SOLVE_LOWER, (MatrixShape){count, count, 1}, triangle, shift, white);
    Real log_determinant = log_diagonal(algebra, triangle, count, shift);
    free(triangle);
    return log_determinant;
}

/* Like place_element. */
static Real place_vector(Algebra *algebra, const Pull *pulls, size_t first, const Spread *spread,
                         const Real *coordinates, Real *white, Real *values) {
    size_t count = spread->count;
    MatrixShape column = {count, count, 1};
    Real log_determinant = {};
    if (isinf(pulls->precision)) {
        log_determinant = log_diagonal(algebra, spread->matrix, count, values);
        for (size_t element = 0; element < count; element++)
            values[element] = real_subtract(algebra, coordinates[element], location_at(spread, element));
        real_matrix(algebra, MATRIX_SOLVE_LOWER, column, spread->matrix, values, white);
        memcpy(values, coordinates, count * sizeof *values);
    } else {
        log_determinant = whiten_pulled(algebra, pulls, first, spread, coordinates, white);
        real_matrix(algebra, MATRIX_PRODUCT, column, spread->matrix, white, values);
        for (size_t element = 0; element < count; element++)
            values[element] = real_add(algebra, values[element], location_at(spread, element));
    }
    return REAL(algebra, NEGATE, log_determinant);
}

/* The coordinates come in as the vector's white form, which its own transform gives. */
static void unplace_vector(const Pull *pulls, size_t first, const Spread *spread, Value value,
                           double *coordinates) {
    size_t count = spread->count;
    Real *triangle = isinf(pulls->precision) ? NULL : pull_vector(NULL, pulls, first, spread);
    for (size_t row = count; row-- > 0;) {
        double coordinate =
            triangle ? -triangle[count * count + row].number : value_to_double(array_item(value, row));
        for (size_t at = 0; triangle && at <= row; at++)
            coordinate += triangle[row * count + at].number * coordinates[at];
        coordinates[row] = coordinate;
    }
    free(triangle);
}

static bool is_pulled(const Centring *centring, size_t first, const Distribution *distribution,
                      Spread *spread) {
    return centring && centring->pulls && centring->pulls[first].applies &&
           distribution_spread(distribution, spread);
}

/* No density is taken of a value's difference from its location, which loses digits deep in a funnel, unless
   the distribution is not normal. */
Constrained centring_constrain(const Centring *centring, size_t first, Algebra *algebra,
                               const Distribution *distribution, const Real *coordinates, Real *placed) {
    Spread spread;
    if (placed && distribution_event(distribution).free_count)
        placed[first] = *coordinates;
    if (!is_pulled(centring, first, distribution, &spread))
        return distribution_constrain(algebra, distribution, coordinates);
    const Pull *pulls = centring->pulls + first;
    Real *white = NEW(Real, 2 * spread.count);
    Real *values = white + spread.count;
    Real log_roots = spread.matrix
                         ? place_vector(algebra, pulls, first, &spread, coordinates, white, values)
                         : place_element(algebra, pulls, tied_target(algebra, pulls, placed, 0),
                                         location_at(&spread, 0), spread.scale, *coordinates, white, values);
    if (placed)
        placed[first] = *values;
    Constrained choice = {.log_jacobian = real_number(NAN)}; /* only steps need it, and they take no pulls */
    if (spread.normal) {
        for (size_t element = 0; element < spread.count; element++)
            white[element] = REAL(algebra, NORMAL_KERNEL, white[element], real_number(0), real_number(1));
        Real rest = real_subtract(algebra, log_roots, real_number(LOG_ROOT_TWO_PI * (double)spread.count));
        choice.log_density = real_add(algebra, real_sum(algebra, white, spread.count), rest);
        choice.value = spread.matrix ? array_from_reals(values, spread.count, 0)
                                     : value_from_real(values[0], VALUE_REAL);
    } else {
        Constrained plain = distribution_constrain(algebra, distribution, values);
        choice.value = plain.value;
        choice.log_density = real_add(algebra, plain.log_density,
                                      real_add(algebra, log_roots, REAL(algebra, LOG, spread.scale)));
    }
    free(white);
    return choice;
}

bool centring_unconstrain(const Centring *centring, size_t first, const Distribution *distribution,
                          Value value, double *coordinates, Real *placed) {
    Spread spread;
    bool inside = distribution_unconstrain(distribution, value, coordinates);
    if (inside && placed && distribution_event(distribution).free_count)
        placed[first] = real_number(*coordinates);
    if (!inside || !is_pulled(centring, first, distribution, &spread))
        return inside;
    const Pull *pull = &centring->pulls[first];
    if (spread.matrix) {
        unplace_vector(pull, first, &spread, value, coordinates);
    } else {
        Blend blend = blend_of(NULL, pull, spread.scale);
        double location = location_at(&spread, 0).number;
        *coordinates = (*coordinates - location -
                        blend.yield.number * (tied_target(NULL, pull, placed, 0).number - location)) /
                       (spread.scale.number * blend.root.number);
    }
    return isfinite(*coordinates);
}

Constrained centring_place(Centring *centring, Algebra *algebra, const Site *site, const Real *coordinates) {
    size_t first = centring->coordinate_count;
    centring->coordinate_count += distribution_event(site->distribution).free_count;
    while (centring->pulls && centring->placed.count < centring->coordinate_count)
        VECTOR_PUSH(centring->placed, real_number(0));
    Constrained placed =
        centring_constrain(centring, first, algebra, site->distribution, coordinates, centring->placed.items);
    Spread spread;
    if (!distribution_spread(site->distribution, &spread) || !is_candidate(site, &spread))
        return placed;
    for (size_t element = 0; element < spread.count; element++) {
        Real value = spread.matrix ? value_to_real(array_item(placed.value, element)) : real_number(0);
        VECTOR_PUSH(centring->candidates,
                    (Candidate){first + element, site->node->id, location_at(&spread, element),
                                spread_factor(&spread)[element * (spread.count + 1)], value.symbol, first});
    }
    if (centring->probes)
        placed.log_density = real_number(0);
    return placed;
}
