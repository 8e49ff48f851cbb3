#include "graph/centring.h"

#include <math.h>

static const double LOG_ROOT_TWO_PI = 0.9189385332046727;

/* A longer vector is a Gaussian process or the like, whose elements hang together too closely for pulls of
   their own. Its distribution's transform is the non-centred one. */
enum { LONGEST_PULLED = 8 };

static bool is_candidate(const Site *site, const Spread *spread) {
    if (spread->count > LONGEST_PULLED ||
        value_deep_flags(site_distribution(site)) & (FROM_DISCRETE | FROM_PICKING))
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

/* `white` is the value in the prior's units. Gives log(root). */
static Real place_element(Algebra *algebra, const Pull *pull, Real location, Real scale, Real coordinate,
                          Real *white, Real *value) {
    if (isinf(pull->precision)) {
        *value = coordinate;
        *white = real_divide(algebra, real_subtract(algebra, coordinate, location), scale);
        return REAL(algebra, NEGATE, REAL(algebra, LOG, scale));
    }
    if (pull->precision == 0) {
        *white = coordinate;
        *value = real_add(algebra, location, real_multiply(algebra, scale, coordinate));
        return real_number(0);
    }
    Blend blend = blend_of(algebra, pull, scale);
    Real target = real_number(pull->target);
    Real own = real_multiply(algebra, blend.root, coordinate);
    Real offset =
        real_add(algebra, real_multiply(algebra, blend.yield, target), real_multiply(algebra, scale, own));
    *value = real_add(algebra, real_multiply(algebra, blend.keep, location), offset);
    *white = real_add(algebra, own,
                      real_multiply(algebra, real_divide(algebra, blend.yield, scale),
                                    real_subtract(algebra, target, location)));
    return REAL(algebra, LOG, blend.root);
}

/* A vector is taken an element at a time, each given those before it. */
static Real element_location(Algebra *algebra, const Spread *spread, size_t element, const Real *white) {
    Real location = value_to_real(spread->location.type == VALUE_ARRAY ? array_item(spread->location, element)
                                                                       : spread->location);
    return element
               ? real_add(algebra, location,
                          real_dot(algebra, spread_factor(spread) + element * spread->count, white, element))
               : location;
}

static Real element_scale(const Spread *spread, size_t element) {
    return spread_factor(spread)[element * (spread->count + 1)];
}

/* Gives the log of the product of the roots. */
static Real place_all(Algebra *algebra, const Pull *pulls, const Spread *spread, const Real *coordinates,
                      Real *white, Real *values) {
    size_t count = spread->count;
    Real log_roots = real_number(0);
    for (size_t element = 0; element < count; element++) {
        Real log_root = place_element(
            algebra, &pulls[element], element_location(algebra, spread, element, white),
            element_scale(spread, element), coordinates[element], &white[element], &values[element]);
        log_roots = element ? real_add(algebra, log_roots, log_root) : log_root;
    }
    return log_roots;
}

static bool is_pulled(const Centring *centring, size_t first, const Distribution *distribution,
                      Spread *spread) {
    return centring && centring->pulls && centring->pulls[first].applies &&
           distribution_spread(distribution, spread);
}

/* No density is taken of a value's difference from its location, which loses digits deep in a funnel, unless
   the distribution is not normal. */
Constrained centring_constrain(const Centring *centring, size_t first, Algebra *algebra,
                               const Distribution *distribution, const Real *coordinates) {
    Spread spread;
    if (!is_pulled(centring, first, distribution, &spread))
        return distribution_constrain(algebra, distribution, coordinates);
    Real *white = NEW(Real, 2 * spread.count);
    Real *values = white + spread.count;
    Real log_roots = place_all(algebra, centring->pulls + first, &spread, coordinates, white, values);
    Constrained placed = {.log_jacobian = real_number(NAN)}; /* only steps need it, and they take no pulls */
    if (spread.normal) {
        for (size_t element = 0; element < spread.count; element++)
            white[element] = REAL(algebra, NORMAL_KERNEL, white[element], real_number(0), real_number(1));
        Real rest = real_subtract(algebra, log_roots, real_number(LOG_ROOT_TWO_PI * (double)spread.count));
        placed.log_density = real_add(algebra, real_sum(algebra, white, spread.count), rest);
        placed.value = spread.location.type == VALUE_ARRAY ? array_from_reals(values, spread.count, 0)
                                                           : value_from_real(values[0], VALUE_REAL);
    } else {
        Constrained plain = distribution_constrain(algebra, distribution, values);
        placed.value = plain.value;
        placed.log_density = real_add(algebra, plain.log_density,
                                      real_add(algebra, log_roots, REAL(algebra, LOG, spread.scale)));
    }
    free(white);
    return placed;
}

bool centring_unconstrain(const Centring *centring, size_t first, const Distribution *distribution,
                          Value value, double *coordinates) {
    Spread spread;
    bool inside = distribution_unconstrain(distribution, value, coordinates);
    if (!inside || !is_pulled(centring, first, distribution, &spread))
        return inside;
    Real *white = NEW(Real, spread.count);
    for (size_t element = 0; element < spread.count; element++) {
        const Pull *pull = &centring->pulls[first + element];
        double location = element_location(NULL, &spread, element, white).number;
        Real scale = element_scale(&spread, element);
        Blend blend = blend_of(NULL, pull, scale);
        if (spread.matrix)
            coordinates[element] = value_to_double(array_item(value, element));
        white[element].number = (coordinates[element] - location) / scale.number;
        if (!isinf(pull->precision))
            coordinates[element] =
                (white[element].number - blend.yield.number * (pull->target - location) / scale.number) /
                blend.root.number;
        inside &= isfinite(coordinates[element]);
    }
    free(white);
    return inside;
}

Constrained centring_place(Centring *centring, Algebra *algebra, const Site *site, const Real *coordinates) {
    size_t first = centring->coordinate_count;
    centring->coordinate_count += distribution_event(site->distribution).free_count;
    Constrained placed = centring_constrain(centring, first, algebra, site->distribution, coordinates);
    Spread spread;
    if (!distribution_spread(site->distribution, &spread) || !is_candidate(site, &spread))
        return placed;
    for (size_t element = 0; element < spread.count; element++) {
        Value location =
            spread.location.type == VALUE_ARRAY ? array_item(spread.location, element) : spread.location;
        VECTOR_PUSH(centring->candidates,
                    (Candidate){first + element, site->node->id, spread.count, value_to_real(location),
                                element_scale(&spread, element)});
    }
    if (centring->probes)
        placed.log_density = real_number(0);
    return placed;
}
