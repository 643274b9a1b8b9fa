/* Packs bf16 for `paired`. A row of a panel holds two rows of the source, so that each lane has two
 * steps of k for one column. All that passes by is also searched for its smallest element. */
#ifndef VARIANTS_GEMM_VECTOR_PACK_PAIRS_H
#define VARIANTS_GEMM_VECTOR_PACK_PAIRS_H

#include "variants/gemm/vector/pack.h"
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

/* ---- Packing ------------------------------------------------------------------------------- */

/* Up to a vector of columns, from row i and the one below it, if there is one. */
SIMD_INLINE void zip_rows(smallest *seen, gemm_panels to, gemm_matrix from, size_t i, size_t j,
                          size_t rows, size_t count)
{
    const char *upper = gemm_from(from, i, j).data;
    vu16 first = load_halves(upper, from.column, count);
    vu16 second = i + 1 < rows ? load_halves(upper + from.row, from.column, count) : (vu16){0};
    vu32 *target = (vu32 *)(void *)packed_address(to, i / 2, j);
    target[0] = pairs_zip(seeing(seen, first), seeing(seen, second), 0);
    target[1] = pairs_zip(first, second, 1);
}

/* Several rows at once, so that several streams from memory are under way. */
SIMD_INLINE smallest pack_pairs_of_rows(gemm_panels to, gemm_matrix from, size_t rows,
                                        size_t columns)
{
    enum { BAND = 4 };
    smallest seen = nothing_seen(), below = seen;
    size_t whole = from.column == HALF ? columns - columns % VU16_LANES : 0;
    for (size_t top = 0; top < rows; top += BAND) {
        size_t j = 0;
        for (; j < whole && top + BAND <= rows; j += VU16_LANES) {
            gemm_matrix adjacent = {from.data, from.row, HALF};
            zip_rows(&seen, to, adjacent, top, j, SIZE_MAX, VU16_LANES);
            zip_rows(&below, to, adjacent, top + 2, j, SIZE_MAX, VU16_LANES);
        }
        for (; j < columns; j += VU16_LANES)
            for (size_t i = top; i < least(top + BAND, rows); i += 2)
                zip_rows(&seen, to, from, i, j, rows, columns - j);
    }
    return vu16_min(seen, below);
}

/* A contiguous column is made of pairs already, so squares of those are transposed. */
SIMD_INLINE void transpose_pairs(smallest *seen, char *to, ptrdiff_t to_row, gemm_matrix from,
                                 size_t rows, size_t columns)
{
    vf32 square[LANES];
    SIMD_UNROLL
    for (size_t j = 0; j < LANES; j++, from.data += from.column)
        square[j] =
            j < columns ? (vf32)seeing(seen, load_halves(from.data, HALF, rows)) : (vf32){0};
    vf32_transpose(square);
    SIMD_UNROLL
    for (size_t i = 0; i < LANES; i++, to += to_row)
        if (2 * i < rows)
            vf32_store((float *)(void *)to, square[i]);
}

SIMD_INLINE smallest pack_pairs_of_columns(gemm_panels to, gemm_matrix from, size_t rows,
                                           size_t columns)
{
    smallest seen = nothing_seen();
    for (size_t j = 0; j < columns; j += LANES)
        for (size_t i = 0; i < rows; i += VU16_LANES) {
            char *target = packed_address(to, i / 2, j);
            if (i + VU16_LANES <= rows && j + LANES <= columns)
                transpose_pairs(&seen, target, to.row, gemm_from(from, i, j), VU16_LANES, LANES);
            else
                transpose_pairs(&seen, target, to.row, gemm_from(from, i, j), rows - i,
                                columns - j);
        }
    return seen;
}

static gemm_exponent pack_pairs(const gemm_panels *to, const gemm_matrix *from, size_t rows,
                                size_t columns)
{
    return exponent_of(from->row == HALF && from->column != HALF
                           ? pack_pairs_of_columns(*to, *from, rows, columns)
                           : pack_pairs_of_rows(*to, *from, rows, columns));
}

#endif
