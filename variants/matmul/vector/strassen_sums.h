/* Strassen's sums: those of A and B as they are packed, and those of C as a tile is stored. */
#define REAL_BITS 32

#include "variants/gemm/vector/tile.h"
#include "variants/matmul/strassen.h"

static inline size_t lanes_within(const strassen_term *term, size_t row, size_t column)
{
    return row < term->rows && column < term->columns ? least(LANES, term->columns - column) : 0;
}

/* ---- Packing ---- */

SIMD_INLINE void pack_whole_panels(size_t count, char *to, ptrdiff_t panel,
                                   const strassen_sum *from, size_t row, size_t columns,
                                   ptrdiff_t lead)
{
    const char *sources[STRASSEN_MOST_TERMS];
    vector signs[STRASSEN_MOST_TERMS];
    for (size_t t = 0; t < count; t++) {
        sources[t] = gemm_from(from->terms[t].matrix, row, 0).data;
        signs[t] = vf32_broadcast(from->terms[t].sign);
    }
    for (size_t j = 0; j < columns * sizeof(float); j += PANEL_ROW, to += panel) {
        SIMD_UNROLL
        for (size_t v = 0; v < PANEL_ROW; v += VECTOR_BYTES) {
            vector sum = {0};
            SIMD_UNROLL
            for (size_t t = 0; t < count; t++) {
                if (lead && v % CACHE_LINE == 0)
                    prefetch(sources[t] + j + v + lead * from->terms[t].matrix.row);
                sum = vf32_fma(signs[t], load(REAL, sources[t] + j + v, LANES), sum);
            }
            store(REAL, to + v, sum, LANES);
        }
    }
}

/* Prefetches `lead` rows ahead, unless that is 0. */
SIMD_INLINE void pack_rows(const strassen_packing *packing, range rows, ptrdiff_t lead)
{
    const gemm_panels *to = &packing->to;
    const strassen_sum *from = &packing->from;
    size_t columns = packing->columns, whole_rows = packing->rows, whole_columns = columns;
    for (size_t t = 0; t < from->count; t++) {
        whole_rows = least(whole_rows, from->terms[t].rows);
        whole_columns = least(whole_columns, from->terms[t].columns);
    }
    for (size_t i = rows.first; i < rows.first + rows.count; i++) {
        char *row = to->data + (ptrdiff_t)i * to->row;
        size_t j = i < whole_rows ? whole_columns - whole_columns % TILE_COLUMNS : 0;
        if (from->count == 1)
            pack_whole_panels(1, row, to->panel, from, i, j, lead);
        else if (from->count == 2)
            pack_whole_panels(2, row, to->panel, from, i, j, lead);
        else
            pack_whole_panels(4, row, to->panel, from, i, j, lead);
        for (; j < columns; j += LANES) {
            vector sum = {0};
            for (const strassen_term *term = from->terms; term < from->terms + from->count; term++)
                if (lanes_within(term, i, j))
                    sum += term->sign *
                           load(REAL, gemm_from(term->matrix, i, j).data, lanes_within(term, i, j));
            store(REAL,
                  row + (ptrdiff_t)(j / TILE_COLUMNS) * to->panel +
                      j % TILE_COLUMNS * sizeof(float),
                  sum, LANES);
        }
    }
}

/* ---- Tiles ---- */

/* Sets a tile's rows of the packed A, and returns its panel of B. */
SIMD_INLINE const char *find_operands(const gemm_block *block, size_t top, size_t left,
                                      const real *a[TILE_ROWS])
{
    SIMD_UNROLL
    for (size_t i = 0; i < TILE_ROWS; i++)
        a[i] = (const real *)(void *)gemm_from(block->a, top + i, 0).data;
    return block->panels.data + (ptrdiff_t)(left / TILE_COLUMNS) * block->panels.panel;
}

static __attribute__((noinline)) void add_ragged_tile(const strassen_term *term, size_t top,
                                                      size_t left, tile sums)
{
    for (size_t i = 0; i < TILE_ROWS; i++)
        for (size_t v = 0, lanes;
             v < TILE_VECTORS && (lanes = lanes_within(term, top + i, left + v * LANES)); v++) {
            char *c = gemm_from(term->matrix, top + i, left + v * LANES).data;
            store(REAL, c,
                  term->sign * sums[i][v] +
                      (term->accumulates ? load(REAL, c, lanes) : (vector){0}),
                  lanes);
        }
}

/* As in store_tile, all loads come before all stores. */
SIMD_INLINE void add_tile(const strassen_term *term, size_t top, size_t left, tile sums)
{
    tile changed;
    if (top + TILE_ROWS > term->rows || left + TILE_COLUMNS > term->columns) {
        EACH_SUM(TILE_ROWS, TILE_VECTORS)
        changed[i][j] = sums[i][j];
        add_ragged_tile(term, top, left, changed);
        return;
    }
    char *c = gemm_from(term->matrix, top, left).data;
    ptrdiff_t c_row = term->matrix.row;
    vector sign = vf32_broadcast(term->sign);
    if (term->accumulates) {
        EACH_SUM(TILE_ROWS, TILE_VECTORS)
        changed[i][j] =
            vf32_fma(sign, sums[i][j], load(REAL, c + i * c_row + j * VECTOR_BYTES, LANES));
    } else {
        EACH_SUM(TILE_ROWS, TILE_VECTORS)
        changed[i][j] = sign * sums[i][j];
    }
    EACH_SUM(TILE_ROWS, TILE_VECTORS)
    store(REAL, c + i * c_row + j * VECTOR_BYTES, changed[i][j], LANES);
}
