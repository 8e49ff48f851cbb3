/* `Lanes` is the number type of formulas that are written once and built for each instruction set. In an
   ordinary file it is a double. In a *.lanes.c file it is a vector of LANE_COUNT doubles, and LANES_NAME
   gives each build's exports their own names. Arithmetic and comparisons are C's own; masks combine with &
   and |. The AVX2 and AVX-512 builds give the same bits. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

#if defined(LANES_AVX512)
#define LANE_COUNT 8
#define LANES_NAME(name) name##_avx512
#define LANES_SLEEF(name, accuracy) Sleef_finz_##name##d8_##accuracy##avx512f
#define LANES_INTRINSIC(name) _mm512_##name##_pd
#elif defined(LANES_AVX2)
#define LANE_COUNT 4
#define LANES_NAME(name) name##_avx2
#define LANES_SLEEF(name, accuracy) Sleef_finz_##name##d4_##accuracy##avx2
#define LANES_INTRINSIC(name) _mm256_##name##_pd
#else
#define LANE_COUNT 1
#define LANES_NAME(name) name##_portable
#endif

#define LANES_INLINE static inline __attribute__((always_inline, unused))

#if LANE_COUNT > 1
#include <immintrin.h>
#include <sleef.h>

typedef double Lanes __attribute__((vector_size(8 * LANE_COUNT)));
typedef typeof((Lanes){} < (Lanes){}) Mask;

#define LANES_FUNCTION(name, accuracy) LANES_SLEEF(name, accuracy)
#define LANES_EXACT(name, scalar) LANES_INTRINSIC(name)
#define LANE(lanes, index) (lanes)[index]

LANES_INLINE Lanes lanes_of(double number) {
    return LANES_INTRINSIC(set1)(number);
}

LANES_INLINE Lanes lanes_select(Mask mask, Lanes chosen, Lanes otherwise) {
    return (Lanes)((mask & (Mask)chosen) | (~mask & (Mask)otherwise));
}

LANES_INLINE Mask mask_not(Mask mask) {
    return ~mask;
}

/* Only for skipping work: a lane's result must never depend on its neighbours. */
LANES_INLINE bool mask_any(Mask mask) {
#if LANE_COUNT == 8
    return _mm512_movepi64_mask((__m512i)mask);
#else
    return _mm256_movemask_pd((__m256d)mask);
#endif
}

LANES_INLINE Lanes lanes_abs(Lanes x) {
    return (Lanes)((Mask)x & INT64_MAX);
}
#else
typedef double Lanes;
typedef int Mask;

#define LANES_FUNCTION(name, accuracy) name
#define LANES_EXACT(name, scalar) scalar
#define LANE(lanes, index) (&(lanes))[index]

LANES_INLINE Lanes lanes_of(double number) {
    return number;
}

LANES_INLINE Lanes lanes_select(Mask mask, Lanes chosen, Lanes otherwise) {
    return mask ? chosen : otherwise;
}

LANES_INLINE Mask mask_not(Mask mask) {
    return !mask;
}

LANES_INLINE bool mask_any(Mask mask) {
    return mask;
}

LANES_INLINE Lanes lanes_abs(Lanes x) {
    return fabs(x);
}
#endif

#define lanes_sqrt LANES_EXACT(sqrt, sqrt)
#define lanes_floor LANES_EXACT(floor, floor)
#define lanes_ceil LANES_EXACT(ceil, ceil)
#define lanes_exp LANES_FUNCTION(exp, u10)
#define lanes_expm1 LANES_FUNCTION(expm1, u10)
#define lanes_log LANES_FUNCTION(log, u35)
#define lanes_log1p LANES_FUNCTION(log1p, u10)
#define lanes_pow LANES_FUNCTION(pow, u10)
#define lanes_sin LANES_FUNCTION(sin, u35)
#define lanes_cos LANES_FUNCTION(cos, u35)
#define lanes_tanh LANES_FUNCTION(tanh, u35)

LANES_INLINE Lanes lanes_load(const double *numbers) {
    Lanes lanes;
    memcpy(&lanes, numbers, sizeof lanes);
    return lanes;
}

LANES_INLINE void lanes_store(double *numbers, Lanes lanes) {
    memcpy(numbers, &lanes, sizeof lanes);
}

/* 1 where the mask holds, and 0 elsewhere. */
LANES_INLINE Lanes lanes_indicator(Mask mask) {
    return lanes_select(mask, lanes_of(1), lanes_of(0));
}

/* For special functions that have no vector form. */
LANES_INLINE Lanes lanes_each(double (*function)(double), Lanes x) {
    for (int lane = 0; lane < LANE_COUNT; lane++)
        LANE(x, lane) = function(LANE(x, lane));
    return x;
}
