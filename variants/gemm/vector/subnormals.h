/* The instruction for pairs of bf16 flushes subnormals, which `fast` must not. The smallest
 * elements of its operands tell whether any can arise. If so, FMAs take its place. */
#ifndef VARIANTS_GEMM_VECTOR_SUBNORMALS_H
#define VARIANTS_GEMM_VECTOR_SUBNORMALS_H

#include "variants/gemm/vector/real.h"
#include "variants/simd/bf16_pairs.h"

enum { HALF = sizeof(uint16_t) };

/* ---- The smallest element that is not zero ------------------------------------------------- */

/* Each lane has the least of 2 x - 1 over the bits x that it has seen. That drops the sign, and
 * wraps a zero around to the largest number. */
typedef vu16 smallest;

SIMD_INLINE smallest nothing_seen(void)
{
    return ~(vu16){0};
}

SIMD_INLINE vu16 seeing(smallest *seen, vu16 elements)
{
    *seen = vu16_min(*seen, elements + elements - 1);
    return elements;
}

SIMD_INLINE gemm_exponent exponent_of(smallest seen)
{
    return (vu16_least(seen) + 1) >> 8;
}

/* Loads up to a vector of elements that are `stride` bytes apart, and zeros after them. */
SIMD_INLINE vu16 load_halves(const char *from, ptrdiff_t stride, size_t count)
{
    if (stride == HALF)
        return (vu16)(count >= VU16_LANES ? (vu32)vf32_load((const void *)from)
                                          : vector_load_bytes(from, count * HALF));
    _Alignas(vu16) uint16_t adjacent[VU16_LANES] = {0};
    SIMD_NO_UNROLL
    for (size_t i = 0; i < least(count, VU16_LANES); i++, from += stride)
        memcpy(adjacent + i, from, HALF);
    return (vu16)vf32_load((const void *)adjacent);
}

/* For a matrix with contiguous rows. */
static gemm_exponent least_exponent(gemm_matrix matrix, size_t rows, size_t columns)
{
    if (matrix.row == (ptrdiff_t)(columns * HALF))
        columns *= rows, rows = 1;
    smallest even = nothing_seen(), odd = even;
    for (size_t i = 0; i < rows; i++, matrix.data += matrix.row) {
        size_t j = 0;
        for (; j + (size_t)2 * VU16_LANES <= columns; j += (size_t)2 * VU16_LANES) {
            seeing(&even, load_halves(matrix.data + j * HALF, HALF, VU16_LANES));
            seeing(&odd, load_halves(matrix.data + j * HALF + VECTOR_BYTES, HALF, VU16_LANES));
        }
        for (; j < columns; j += VU16_LANES)
            seeing(&even, load_halves(matrix.data + j * HALF, HALF, columns - j));
    }
    return exponent_of(vu16_min(even, odd));
}

/* ---- Products -------------------------------------------------------------------------------- */

/* A bf16 with the exponent field e is a multiple of 2^(e - LAST_BIT). If all terms are multiples of
 * the smallest normal number, then so is every sum of them, however it is rounded. */
enum { LAST_BIT = 127 + 7, SMALLEST_NORMAL = -126 };

static inline bool has_normal_products(gemm_exponent a, gemm_exponent b)
{
    return a > 0 && b > 0 && a + b >= 2 * LAST_BIT + SMALLEST_NORMAL;
}

SIMD_INLINE vf32 add_pairs_to(vf32 sum, vu32 a, vu32 b, bool widens)
{
    if (!widens)
        return pairs_accumulate(sum, a, b);
    return sum + vf32_fma(pairs_first(a), pairs_first(b), pairs_second(a) * pairs_second(b));
}

#endif
