/* The coordinates of location-scale choices whose scale is itself random.

   Written as the maths reads, such a choice makes a funnel where its data are thin. If its likelihood is
   taken as a normal of precision h round m, then given its parents it is normal too, with

       q = 1 / (1 + h scale^2),   centre = q location + (1 - q) m,   spread = scale sqrt(q).

   Its coordinate is (value - centre) / spread. With no data that is the non-centred form, and with much it is
   the centred one. A vector is treated alike. Where the data confound choices, as they do an intercept and a
   slope, each one's m is linear in those before it. Any h and m give the same posterior; good ones make it
   easy to sample. */
#pragma once

#include "handlers/handlers.h"

/* Adds a multiple of an earlier value to m. A vector's element is tied only within its vector, and a number
   only to numbers. */
typedef struct Tie {
    size_t coordinate;
    double slope;
} Tie;

typedef struct Pull {
    bool applies;
    double precision, target; /* h and m; a vector whose h are infinite is centred */
    double persistence;       /* in a recurrence, how much of a value the next location keeps; else 0 */
    const Tie *ties;
    size_t tie_count;
} Pull;

/* A coordinate that could have a pull. */
typedef struct Candidate {
    size_t coordinate;
    uint32_t site;

    Real location, scale;
    Symbol element; /* its value, if it is part of a vector, whose own coordinates are not centred */
    size_t first;   /* coordinate of its choice */
} Candidate;

/* It starts zeroed, and goes with one symbolic walk. Coordinates count through all continuous choices. */
typedef struct Centring {
    const Pull *pulls; /* by coordinate; NULL for none */
    bool probes;       /* candidates' densities are left out, so that the graph is their likelihood */
    size_t coordinate_count;
    VECTOR(Candidate) candidates;
    VECTOR(Real) placed; /* see centring_constrain */
} Centring;

/* As distribution_constrain, for the next choice of the walk. */
Constrained centring_place(Centring *centring, Algebra *algebra, const Site *site, const Real *coordinates);

/* As distribution_constrain and distribution_unconstrain, for a choice whose coordinates start at `first`.
   `placed` has an entry for each coordinate. It is read for ties, and takes a number's unconstrained value.
   It may be NULL where no number has ties. */
Constrained centring_constrain(const Centring *centring, size_t first, Algebra *algebra,
                               const Distribution *distribution, const Real *coordinates, Real *placed);
bool centring_unconstrain(const Centring *centring, size_t first, const Distribution *distribution,
                          Value value, double *coordinates, Real *placed);
