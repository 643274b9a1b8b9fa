/* Packing copies an operand of any type and layout into panels of the type `real`. The source is
 * likely to be in memory and the copy in a cache, so the loops follow the source's order. */
#ifndef VARIANTS_GEMM_VECTOR_PACK_H
#define VARIANTS_GEMM_VECTOR_PACK_H

#include "variants/gemm/vector/real.h"

SIMD_INLINE char *packed_address(gemm_panels to, size_t row, size_t column)
{
    return to.data + (ptrdiff_t)row * to.row + (ptrdiff_t)(column / TILE_COLUMNS) * to.panel +
           column % TILE_COLUMNS * sizeof(real);
}

/* Several rows at once, so that several streams from memory are under way. */
SIMD_INLINE void pack_rows(tb_dtype type, gemm_panels to, gemm_matrix from, size_t rows,
                           size_t columns)
{
    enum { BAND = 4 };
    size_t whole = from.column == size_of(type) ? columns - columns % TILE_COLUMNS : 0;
    for (size_t top = 0; top < rows; top += BAND) {
        size_t bottom = least(top + BAND, rows);
        for (size_t j = 0; j < whole; j += TILE_COLUMNS)
            for (size_t i = top; i < bottom; i++) {
                const char *source = gemm_from(from, i, j).data;
                vector *target = (vector *)(void *)packed_address(to, i, j);
                SIMD_UNROLL
                for (int v = 0; v < TILE_VECTORS; v++)
                    store(REAL, target + v, load(type, source + size_of(type) * LANES * v, LANES),
                          LANES);
            }
        for (size_t j = whole; j < columns; j += LANES)
            SIMD_NO_UNROLL
        for (size_t i = top; i < bottom; i++) {
            vector value =
                gather(type, gemm_from(from, i, j).data, from.column, least(LANES, columns - j));
            store(REAL, packed_address(to, i, j), value, LANES);
        }
    }
}

/* A square of up to LANES by LANES, read by columns and written by rows. */
SIMD_INLINE void transpose_square(tb_dtype type, char *to, ptrdiff_t to_row, gemm_matrix from,
                                  size_t rows, size_t columns)
{
    vector square[LANES];
    SIMD_UNROLL
    for (size_t j = 0; j < LANES; j++, from.data += from.column)
        square[j] = j < columns ? load(type, from.data, rows) : (vector){0};
    VECTOR(transpose)(square);
    SIMD_UNROLL
    for (size_t i = 0; i < LANES; i++, to += to_row)
        if (i < rows)
            store(REAL, to, square[i], LANES);
}

/* Likewise, where the columns need not be contiguous. */
SIMD_INLINE void pack_square(tb_dtype type, char *to, ptrdiff_t to_row, gemm_matrix from,
                             size_t rows, size_t columns)
{
    if (from.row == size_of(type) && rows == LANES && columns == LANES) {
        transpose_square(type, to, to_row, from, LANES, LANES);
        return;
    }
    vector gathered[LANES];
    if (from.row != size_of(type)) {
        SIMD_NO_UNROLL
        for (size_t j = 0; j < columns; j++)
            store(type, &gathered[j], gather(type, gemm_from(from, 0, j).data, from.row, rows),
                  LANES);
        from = (gemm_matrix){(char *)gathered, size_of(type), sizeof *gathered};
    }
    transpose_square(type, to, to_row, from, rows, columns);
}

SIMD_INLINE void prefetch_square(tb_dtype type, gemm_matrix from, size_t i, size_t j)
{
    if (!gemm_fetches_columns(VECTOR_BYTES, from.column))
        return;
    const char *ahead = gemm_from(from, i * LANES, j).data + GEMM_TRANSPOSING_LEAD;
    for (ptrdiff_t at = 0; at < size_of(type) * LANES * LANES; at += CACHE_LINE)
        __builtin_prefetch(ahead + at);
}

SIMD_INLINE void pack_columns(tb_dtype type, gemm_panels to, gemm_matrix from, size_t rows,
                              size_t columns)
{
    for (size_t j = 0; j < columns; j += LANES)
        for (size_t i = 0; i < rows; i += LANES) {
            prefetch_square(type, from, i, j);
            pack_square(type, packed_address(to, i, j), to.row, gemm_from(from, i, j),
                        least(LANES, rows - i), least(LANES, columns - j));
        }
}

static void pack(const gemm_panels *to, const gemm_matrix *from, tb_dtype type, size_t rows,
                 size_t columns)
{
    if (gemm_by_columns(*from, rows))
        WITH_TYPE(type, pack_columns, *to, *from, rows, columns);
    else
        WITH_TYPE(type, pack_rows, *to, *from, rows, columns);
}

#endif
