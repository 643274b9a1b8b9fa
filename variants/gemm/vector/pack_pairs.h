/* Packs bf16 for `paired`. A row of a panel holds two rows of the source, so that each lane has two
 * steps of k for one column. All that passes by is also searched for its smallest element. */
#ifndef VARIANTS_GEMM_VECTOR_PACK_PAIRS_H
#define VARIANTS_GEMM_VECTOR_PACK_PAIRS_H

#include "variants/gemm/vector/pack.h"
#include "variants/gemm/vector/subnormals.h"

/* Up to a vector of columns, from one row and the one below it, or else zeros. */
SIMD_INLINE void zip_rows(smallest *seen, char *to, gemm_matrix from, bool has_second, size_t count)
{
    vu16 first = load_halves(from.data, from.column, count);
    vu16 second = has_second ? load_halves(from.data + from.row, from.column, count) : (vu16){0};
    vu32 *target = (vu32 *)(void *)to;
    target[0] = pairs_zip(seeing(seen, first), seeing(seen, second), 0);
    target[1] = pairs_zip(first, second, 1);
}

/* Likewise for up to four of so many rows. */
SIMD_INLINE void zip_band(smallest seen[2], gemm_panels to, gemm_matrix from, size_t top,
                          size_t rows, size_t j, size_t count)
{
    char *target = packed_address(to, top / 2, j);
    from = gemm_from(from, top, j);
    zip_rows(&seen[0], target, from, rows > 1, count);
    if (rows > 2)
        zip_rows(&seen[1], target + to.row, gemm_from(from, 2, 0), rows > 3, count);
}

/* Several rows at once, so that several streams from memory are under way. */
SIMD_INLINE smallest pack_pairs_of_rows(gemm_panels to, gemm_matrix from, size_t rows,
                                        size_t columns)
{
    enum { BAND = 4 };
    smallest seen[] = {nothing_seen(), nothing_seen()};
    size_t rest = columns % VU16_LANES, whole = columns - rest, top = 0;
    for (; top + BAND <= rows && from.column == HALF; top += BAND) {
        gemm_matrix adjacent = {from.data, from.row, HALF};
        for (size_t j = 0; j < whole; j += VU16_LANES)
            zip_band(seen, to, adjacent, top, BAND, j, VU16_LANES);
        if (rest)
            zip_band(seen, to, adjacent, top, BAND, whole, rest);
    }
    for (; top < rows; top += BAND)
        for (size_t j = 0; j < columns; j += VU16_LANES)
            zip_band(seen, to, from, top, rows - top, j, columns - j);
    return vu16_min(seen[0], seen[1]);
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

/* Zips each two rows of the last panel into three vectors, which may run on into the second. */
static void fold_edge(gemm_panels panels, size_t rows, size_t columns)
{
    size_t rest = columns % TILE_COLUMNS;
    char *upper = packed_address(panels, 0, columns - rest);
    for (size_t i = 0; rest && i < rows / GEMM_FOLDED_STEPS; i++, upper += 2 * panels.row) {
        const vf32 *first = (void *)upper, *second = (void *)(upper + panels.row);
        vf32 folded[] = {vf32_zip(first[0], second[0], 0), vf32_zip(first[0], second[0], 1),
                         vf32_zip(first[1], second[1], 0)};
        memcpy(upper, folded, sizeof folded);
    }
}

static gemm_exponent pack_pairs(const gemm_panels *to, const gemm_matrix *from, size_t rows,
                                size_t columns, bool folds_edge)
{
    smallest seen = from->row == HALF && from->column != HALF
                        ? pack_pairs_of_columns(*to, *from, rows, columns)
                        : pack_pairs_of_rows(*to, *from, rows, columns);
    if (folds_edge)
        fold_edge(*to, rows, columns);
    return exponent_of(seen);
}

#endif
