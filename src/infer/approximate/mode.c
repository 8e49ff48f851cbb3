#include "infer/approximate/mode.h"

#include "infer/approximate/curvature.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

enum { MOST_CLIMBING_STEPS = 5000, MOST_NEWTON_STEPS = 100, MOST_EDGE_PROBES = 64, SAFE_EXPONENT = 100 };
/* Up to these dimensions there are many starts, and a Hessian is worth its cost. */
enum { FEW_COORDINATES = 50, MOST_POLISHED = 500, MANY_STARTS = 8, FEW_STARTS = 3 };
static const double CLIMBING_SLOPE = 1e-12, LEVEL_SLOPE = 1e-5, SAME_HEIGHT = 1e-3;
static const double FINEST_SCALE = 1e-60, FINEST_RELATIVE_SCALE = 1e-14;
/* A peak that is lower by this, and by 1 for each coordinate, is taken to have no mass. */
static const double FAR_LOWER = 10;
/* Mass that lies this many sds from a peak is far from it. A wider coordinate is too skewed to judge. */
static const double FAR_PULL = 5, WIDEST_JUDGED = 0.5;
enum { PULLING_PAIRS = 15 };

/* Whether the density holds up as the far-out coordinates from `first` up to `end` go twice as far. */
static bool levels_off(Terrain *terrain, const Spot *spot, size_t first, size_t end) {
    size_t dimension = terrain->hill.dimension;
    Spot probe = spot_new(dimension);
    memcpy(probe.position, spot->position, dimension * sizeof *probe.position);
    for (size_t index = first; index < end; index++)
        probe.position[index] *= fabs(probe.position[index]) > FAR_OUT ? 1.25 : 1;
    bool holds = terrain_height(terrain, probe.position, probe.gradient) > spot->height - 1e-7;
    spot_free(&probe);
    return holds;
}

/* The dimension if there is none. */
static size_t find_edge(Terrain *terrain, const Spot *spot) {
    size_t dimension = terrain->hill.dimension, last = dimension;
    for (size_t index = 0, probes = 0; index < dimension && probes < MOST_EDGE_PROBES; index++) {
        if (fabs(spot->position[index]) <= FAR_OUT || spot->scales[index] < 1)
            continue;
        probes++;
        last = index;
        if (levels_off(terrain, spot, index, index + 1))
            return index;
    }
    return last < dimension && levels_off(terrain, spot, 0, dimension) ? last : dimension;
}

/* Deep in a funnel, the numbers cannot tell a choice from its mean, and so show a false peak. */
static bool is_resolved(const Spot *spot, size_t dimension) {
    for (size_t index = 0; index < dimension; index++)
        if (spot->scales[index] < fmax(FINEST_SCALE, FINEST_RELATIVE_SCALE * fabs(spot->position[index])))
            return false;
    return true;
}

/* Large values are more often just large units, so they must be further out to count. */
static void blame_slope(const Owner *owners, size_t dimension, Mode *mode) {
    const Spot *spot = &mode->spot;
    double farthest = FAR_OUT, steepest = -1;
    for (size_t index = 0; index < dimension; index++) {
        double slope = fabs(spot->gradient[index] * spot->scales[index]);
        double distance = fmax(-spot->position[index], spot->position[index] / 3);
        if (owners[index].bounded && distance > farthest) {
            farthest = distance;
            mode->ending = ENDING_UNBOUNDED;
            mode->culprit = owners[index];
        } else if (mode->ending == ENDING_STALLED && slope > steepest) {
            steepest = slope;
            mode->culprit = owners[index];
        }
    }
}

/* Deep in a spike the slope can look level, since scales go stale or underflow. So this compares heights:
   with the far-out scales a little smaller, and with those that may have underflowed back in range. */
static bool is_in_spike(Terrain *terrain, const Spot *spot, const Owner *owners) {
    size_t dimension = terrain->hill.dimension;
    Spot deeper = spot_new(dimension), back = spot_new(dimension);
    for (size_t index = 0; index < dimension; index++) {
        double coordinate = spot->position[index];
        bool is_far = owners[index].bounded && coordinate < -FAR_OUT;
        deeper.position[index] = is_far ? coordinate - 1 : coordinate;
        back.position[index] = is_far ? fmax(coordinate, -SAFE_EXPONENT) : coordinate;
    }
    bool rises = terrain_height(terrain, deeper.position, deeper.gradient) > spot->height + SAME_HEIGHT ||
                 terrain_height(terrain, back.position, back.gradient) < spot->height - 1;
    spot_free(&deeper);
    spot_free(&back);
    return rises;
}

static void classify(Terrain *terrain, Mode *mode) {
    size_t dimension = terrain->hill.dimension;
    Spot *spot = &mode->spot;
    Owner *owners = terrain_owners(terrain, spot->position);
    bool level = isfinite(spot->height) && is_resolved(spot, dimension) &&
                 spot_slope(spot, dimension) < LEVEL_SLOPE && !is_in_spike(terrain, spot, owners);
    size_t edge = level ? find_edge(terrain, spot) : dimension;
    mode->ending = !level ? ENDING_STALLED : edge < dimension ? ENDING_ON_EDGE : ENDING_AT_PEAK;
    if (!level)
        blame_slope(owners, dimension, mode);
    else if (edge < dimension)
        mode->culprit = owners[edge];
    free(owners);
}

static void climb_from(Terrain *terrain, size_t start, Mode *mode) {
    Hill *hill = &terrain->hill;
    if (!terrain_start(terrain, start, mode->spot.position))
        return;
    climb(hill, &mode->spot, CLIMBING_SLOPE, MOST_CLIMBING_STEPS);
    if (hill->dimension <= MOST_POLISHED && isfinite(mode->spot.height))
        curvature_polish(hill, &mode->spot,
                         hill->dimension <= FEW_COORDINATES ? MOST_NEWTON_STEPS : MOST_NEWTON_STEPS / 10);
    classify(terrain, mode);
}

/* A spike of infinite density is no mode, however high. */
static bool is_better(const Mode *mode, const Mode *best) {
    if ((mode->ending == ENDING_UNBOUNDED) != (best->ending == ENDING_UNBOUNDED))
        return best->ending == ENDING_UNBOUNDED;
    double gain = mode->spot.height - best->spot.height;
    return fabs(gain) < SAME_HEIGHT && mode->ending != best->ending ? mode->ending > best->ending : gain > 0;
}

static bool is_rival(const Mode *mode, const Mode *best, size_t dimension) {
    bool apart = false;
    for (size_t index = 0; index < dimension; index++)
        apart |= fabs(mode->spot.position[index] - best->spot.position[index]) > best->spot.scales[index];
    return apart && mode->ending == ENDING_AT_PEAK && best->ending == ENDING_AT_PEAK &&
           mode->spot.height > best->spot.height - FAR_LOWER - (double)dimension;
}

bool mode_find(Terrain *terrain, Mode *mode) {
    size_t dimension = terrain->hill.dimension, best = 0;
    size_t starts = dimension <= FEW_COORDINATES ? MANY_STARTS : FEW_STARTS;
    Mode found[MANY_STARTS] = {};
    for (size_t start = 0; start < starts; start++) {
        found[start].spot = spot_new(dimension);
        climb_from(terrain, start, &found[start]);
        best = is_better(&found[start], &found[best]) ? start : best;
    }
    *mode = found[best];
    mode->starts = starts;
    for (size_t start = 0; start < starts; start++) {
        if (start == best)
            continue;
        mode->has_rival |= is_rival(&found[start], mode, dimension);
        if (found[start].ending == ENDING_UNBOUNDED) {
            mode->passed_spike = true;
            mode->spike = found[start].culprit;
        }
        spot_free(&found[start].spot);
    }
    return !terrain->hill.failed;
}

/* By coordinate, the mean slope at each of some pairs of opposite points about the peak. It is 0 for a normal
   density, and otherwise tells where the mass lies. A pair that meets a wall counts as 0. */
static double *measure_pulls(Terrain *terrain, const Spot *peak) {
    size_t dimension = terrain->hill.dimension;
    double *pulls = NEW(double, PULLING_PAIRS *dimension);
    Spot one = spot_new(dimension), other = spot_new(dimension);
    Random random = random_stream(terrain_key(terrain, FRESH_STREAM));
    for (size_t pair = 0; pair < PULLING_PAIRS; pair++) {
        for (size_t index = 0; index < dimension; index++) {
            double offset = peak->scales[index] * random_normal(&random);
            one.position[index] = peak->position[index] + offset;
            other.position[index] = peak->position[index] - offset;
        }
        bool inside = isfinite(terrain_height(terrain, one.position, one.gradient)) &&
                      isfinite(terrain_height(terrain, other.position, other.gradient));
        for (size_t index = 0; inside && index < dimension; index++)
            pulls[index * PULLING_PAIRS + pair] = (one.gradient[index] + other.gradient[index]) / 2;
    }
    spot_free(&one);
    spot_free(&other);
    return pulls;
}

bool mode_is_atypical(Terrain *terrain, const Mode *mode, Owner *culprit) {
    const Spot *peak = &mode->spot;
    double *pulls = measure_pulls(terrain, peak);
    Owner *owners = terrain_owners(terrain, peak->position);
    double strongest = FAR_PULL;
    for (size_t index = 0; index < terrain->hill.dimension; index++) {
        double pull =
            fabs(gsl_stats_median(pulls + index * PULLING_PAIRS, 1, PULLING_PAIRS)) * peak->scales[index];
        if (owners[index].bounded && peak->scales[index] < WIDEST_JUDGED && pull > strongest) {
            strongest = pull;
            *culprit = owners[index];
        }
    }
    free(owners);
    free(pulls);
    return strongest > FAR_PULL;
}
