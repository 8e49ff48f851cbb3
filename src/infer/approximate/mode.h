/* The highest mode that several starts lead to. */
#pragma once

#include "infer/approximate/terrain.h"

/* A transformed coordinate beyond this is within about 1e-4 of its bound, or beyond 1e4. */
enum { FAR_OUT = 9 };

/* From the least to the most useful. */
typedef enum Ending {
    ENDING_UNBOUNDED, /* the density still rises, far out towards the edge of a choice's range */
    ENDING_STALLED,   /* at a kink or a wall, or out of steps */
    ENDING_ON_EDGE,   /* it levels off towards such an edge */
    ENDING_AT_PEAK,
} Ending;

typedef struct Mode {
    Spot spot;
    Ending ending;
    Owner culprit; /* of any ending but a peak */
    size_t starts;
    bool has_rival;    /* another start ended at another peak that is not far lower */
    bool passed_spike; /* another start was unbounded */
    Owner spike;
} Mode;

/* Whether the mass lies far from the peak along a bounded choice, such as the scale of many others. */
bool mode_is_atypical(Terrain *terrain, const Mode *mode, Owner *culprit);
/* Free its spot even if this fails. */
bool mode_find(Terrain *terrain, Mode *mode);
