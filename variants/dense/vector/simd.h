/* The loops of dense's `simd`, on contiguous row-major f32. */
#ifndef VARIANTS_DENSE_VECTOR_SIMD_H
#define VARIANTS_DENSE_VECTOR_SIMD_H

#include "variants/simd/isa.h"

/* C = A B', where B is [n, k] */
typedef void simd_product(size_t m, size_t n, size_t k, const float *a, const float *b, float *c);

SIMD_DECLARE(simd_product, multiply_transposed_simd);

#endif
