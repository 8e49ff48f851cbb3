/* Sums and products for kernels. A sum has eight logical accumulators, whatever the lane count, and they
   merge in a fixed order. */
#pragma once

#include "math/lanes.h"

enum { SUM_WIDTH = 8, SUM_PARTS = SUM_WIDTH / LANE_COUNT };

typedef struct Sum {
    Lanes parts[SUM_PARTS];
} Sum;

#define UNROLLED(index, count) _Pragma("GCC unroll 8") for (size_t index = 0; (index) < (count); (index)++)

#if LANE_COUNT > 1
#define lanes_multiply_add LANES_INTRINSIC(fmadd)
#define scalar_multiply_add fma

LANES_INLINE double sum_total(const Sum *sum) {
#if LANE_COUNT == 8
    __m256d four = _mm512_castpd512_pd256(sum->parts[0]) + _mm512_extractf64x4_pd(sum->parts[0], 1);
#else
    __m256d four = sum->parts[0] + sum->parts[1];
#endif
    __m128d two = _mm256_castpd256_pd128(four) + _mm256_extractf128_pd(four, 1);
    return two[0] + two[1];
}

/* Unlike a comparison with zero, it holds for -0. */
LANES_INLINE Mask lanes_have_bits(Lanes x) {
    return (Mask)x != 0;
}
#else
#define scalar_multiply_add lanes_multiply_add

LANES_INLINE Lanes lanes_multiply_add(Lanes left, Lanes right, Lanes addend) {
    return left * right + addend;
}

LANES_INLINE double sum_total(const Sum *sum) {
    const double *part = sum->parts;
    return ((part[0] + part[4]) + (part[2] + part[6])) + ((part[1] + part[5]) + (part[3] + part[7]));
}

LANES_INLINE Mask lanes_have_bits(Lanes x) {
    return x != 0 || signbit(x);
}
#endif

/* A step of the chain rule: zero if either factor is, even where the other is infinite or NaN. */
LANES_INLINE Lanes lanes_chain(Lanes adjoint, Lanes slope) {
#if LANE_COUNT == 8
    __mmask8 moving = _mm512_cmp_pd_mask(adjoint, lanes_of(0), _CMP_NEQ_UQ);
    return _mm512_maskz_mul_pd(_mm512_mask_cmp_pd_mask(moving, slope, lanes_of(0), _CMP_NEQ_UQ), adjoint,
                               slope);
#else
    return lanes_select((adjoint != 0.0) & (slope != 0.0), adjoint * slope, lanes_of(0));
#endif
}

LANES_INLINE double scalar_chain(double adjoint, double slope) {
    double product = adjoint * slope;
    if (__builtin_expect(isnan(product), 0) && (adjoint == 0 || slope == 0))
        return 0;
    return product;
}
