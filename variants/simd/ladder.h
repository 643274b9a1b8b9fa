/* The loops of matmul's and dense's `simd` variants, on contiguous row-major f32. */
#ifndef VARIANTS_SIMD_LADDER_H
#define VARIANTS_SIMD_LADDER_H

#include "variants/simd/isa.h"

typedef void simd_product(size_t m, size_t n, size_t k, const float *a, const float *b, float *c);

SIMD_DECLARE(simd_product, multiply_simd);            /* C = A B */
SIMD_DECLARE(simd_product, multiply_transposed_simd); /* C = A B', where B is [n, k] */

#endif
