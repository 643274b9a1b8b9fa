#define REAL_BITS 32

#include "variants/gemm/vector/tile.h"
#include "variants/matmul/strassen.h"

enum { STRASSEN_LEAD = 4 }; /* rows that packing fetches ahead */

static size_t lanes_within(const strassen_term *term, size_t row, size_t column)
{
    return row < term->rows && column < term->columns ? least(LANES, term->columns - column) : 0;
}

/* ---- Packing ---- */

SIMD_INLINE void pack_whole_panels(size_t count, char *to, ptrdiff_t panel,
                                   const strassen_sum *from, size_t row, size_t columns)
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
                /* The rows are too short for the hardware to find their streams in time. */
                if (v % CACHE_LINE == 0)
                    prefetch(sources[t] + j + v + STRASSEN_LEAD * from->terms[t].matrix.row);
                sum = vf32_fma(signs[t], load(REAL, sources[t] + j + v, LANES), sum);
            }
            store(REAL, to + v, sum, LANES);
        }
    }
}

static void pack(const gemm_panels *to, const strassen_sum *from, size_t rows, size_t columns)
{
    size_t whole_rows = rows, whole_columns = columns;
    for (size_t t = 0; t < from->count; t++) {
        whole_rows = least(whole_rows, from->terms[t].rows);
        whole_columns = least(whole_columns, from->terms[t].columns);
    }
    for (size_t i = 0; i < rows; i++) {
        char *row = to->data + (ptrdiff_t)i * to->row;
        size_t j = i < whole_rows ? whole_columns - whole_columns % TILE_COLUMNS : 0;
        if (from->count == 1)
            pack_whole_panels(1, row, to->panel, from, i, j);
        else if (from->count == 2)
            pack_whole_panels(2, row, to->panel, from, i, j);
        else
            pack_whole_panels(4, row, to->panel, from, i, j);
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

/* While it is computed, a tile fetches its places in C, a row for each stretch of k, and its share
 * of the next strip of A. There is one loop for all of k, since gcc spills sums in a second. */
SIMD_INLINE void multiply_whole_tile(const gemm_block *block, const strassen_sum *into, size_t top,
                                     size_t left, size_t pace_in_a, tile sums)
{
    const real *a[TILE_ROWS];
    SIMD_UNROLL
    for (size_t i = 0; i < TILE_ROWS; i++)
        a[i] = (const real *)(void *)gemm_from(block->a, top + i, 0).data;
    const char *b = block->panels.data + (ptrdiff_t)(left / TILE_COLUMNS) * block->panels.panel;
    const char *next_a = gemm_from(block->a, top + TILE_ROWS, 0).data +
                         left / TILE_COLUMNS * (block->k / STEPS) * pace_in_a;
    const char *c_rows[STRASSEN_MOST_TERMS * TILE_ROWS];
    for (size_t t = 0; t < into->count; t++)
        for (size_t i = 0; i < TILE_ROWS; i++)
            c_rows[t * TILE_ROWS + i] = gemm_from(into->terms[t].matrix, top + i, left).data;
    EACH_SUM(TILE_ROWS, TILE_VECTORS)
    sums[i][j] = (vector){0};

    size_t p = 0, rows = into->count * TILE_ROWS,
           stretch = block->k / (STRASSEN_MOST_TERMS * TILE_ROWS + 1) / STEPS * STEPS;
    for (size_t row = 0; row < rows; row++) {
        SIMD_UNROLL
        for (size_t line = 0; line < PANEL_ROW; line += CACHE_LINE)
            prefetch(c_rows[row] + line);
        size_t end = row + 1 < rows ? p + stretch : block->k - block->k % STEPS;
        for (; p < end; p = next_turn(p), next_a += pace_in_a) {
            prefetch(next_a);
            take_turn(TILE_ROWS, sums, a, p, &b);
        }
    }
    SIMD_NO_UNROLL
    for (; p < block->k; p++, b += PANEL_ROW)
        add_outer_product(TILE_ROWS, TILE_VECTORS, sums, a, p, b);
}

static void multiply(const gemm_block *block, const strassen_sum *into)
{
    size_t turns = most(1, divide_up(block->n, TILE_COLUMNS) * (block->k / STEPS));
    size_t pace_in_a = least(CACHE_LINE, divide_up(TILE_ROWS * (size_t)block->a.row, turns));
    for (size_t top = 0; top < block->m; top += TILE_ROWS)
        for (size_t left = 0; left < block->n; left += TILE_COLUMNS) {
            tile sums;
            multiply_whole_tile(block, into, top, left, pace_in_a, sums);
            for (size_t t = 0; t < into->count; t++)
                add_tile(&into->terms[t], top, left, sums);
        }
}

const strassen_kernels SIMD_NAME(strassen_table) = {pack, multiply};
