/* Bounds that hold by construction. They are those of real arithmetic: overflow and underflow do not count.
 */
#pragma once

#include "math/operation.h"

#include <float.h>
#include <math.h>

/* Inclusive. Both are NaN if the value may be. */
typedef struct Range {
    double low, high;
} Range;

#define RANGE_UNKNOWN ((Range){NAN, NAN})
#define RANGE_FINITE ((Range){-DBL_MAX, DBL_MAX})

static inline bool range_within(Range inner, Range outer) {
    return inner.low >= outer.low && inner.high <= outer.high;
}

Range range_union(Range first, Range second);
Range range_of_operation(Operation operation, const Range *operands);
