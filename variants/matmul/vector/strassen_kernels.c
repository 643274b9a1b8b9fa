/* Strassen's kernels that pack a whole block, and then multiply it. */
#include "variants/matmul/vector/strassen_sums.h"

/* The rows are too short for the hardware to find their streams in time. */
static void pack(const strassen_packing *packing)
{
    enum { LEAD = 4 };
    pack_rows(packing, (range){0, packing->rows}, LEAD);
}

/* While it is computed, a tile fetches its places in C, a row for each stretch of k, and its share
 * of the next strip of A. There is one loop for all of k, since gcc spills sums in a second. */
SIMD_INLINE void multiply_whole_tile(const gemm_block *block, const strassen_sum *into, size_t top,
                                     size_t left, size_t pace_in_a, tile sums)
{
    const real *a[TILE_ROWS];
    const char *b = find_operands(block, top, left, a);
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
