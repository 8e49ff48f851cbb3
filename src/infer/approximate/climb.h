/* Maximises a smooth function by L-BFGS with a diagonal scaling that it learns. GSL's minimisers remember one
   step only, and cannot back out of a region without density. */
#pragma once

#include "base/base.h"

typedef struct Hill Hill;
struct Hill {
    size_t dimension;
    /* -inf where it or its gradient is not finite, and everywhere once it has failed. */
    double (*height)(Hill *self, const double *position, double *gradient);
    bool failed;
};

/* A place on a hill. */
typedef struct Spot {
    double height;
    double *position, *gradient;
    double *scales; /* roughly, how far each coordinate can move alone before the height falls by 1/2 */
} Spot;

/* At the origin, with scales of 1 and no height. */
Spot spot_new(size_t dimension);
void spot_free(Spot *spot);
void spot_swap(Spot *left, Spot *right);
/* Twice the height that each coordinate promises alone, summed. It does not depend on units. */
double spot_slope(const Spot *spot, size_t dimension);

/* From the spot's position, until its slope is below `tolerance` or no step gains. */
void climb(Hill *hill, Spot *spot, double tolerance, size_t most_steps);
/* Moves along `direction` to where the slope has fallen, and gives the spot it left in `other`. False, with
   the spot unmoved, if nothing along it is higher. */
bool climb_along(Hill *hill, Spot *spot, const double *direction, Spot *other);

double numbers_dot(const double *left, const double *right, size_t count);
void numbers_add_scaled(double *sum, double factor, const double *term, size_t count);
