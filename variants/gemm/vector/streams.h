/* For an A of few rows, where the time goes into reading B. This is the register tile inside out:
 * a patch of B stays in registers while the rows of C pass by. So B is read once, in place, as a
 * few long streams at a steady pace, which is what the hardware's prefetcher needs to keep ahead.
 */
#include "variants/gemm/vector/real.h"

enum { STREAMS = TILE_ROWS };

/* C += A B for `depth` rows of B and `vectors` of its columns, the last with `lanes` in use. */
SIMD_INLINE void add_patch(tb_dtype type, int depth, int vectors, size_t lanes, size_t m,
                           gemm_matrix a, gemm_matrix b, gemm_matrix c)
{
    vector patch[STREAMS][TILE_VECTORS];
    SIMD_UNROLL
    for (int p = 0; p < depth; p++, b.data += b.row) {
        SIMD_UNROLL
        for (int j = 0; j < vectors; j++)
            patch[p][j] = load(type, b.data + size_of(type) * LANES * j, lanes);
    }
    do {
        vector sums[TILE_VECTORS], *c_row = (vector *)(void *)c.data;
        SIMD_UNROLL
        for (int j = 0; j < vectors; j++)
            sums[j] = load(REAL, c_row + j, LANES);
        SIMD_UNROLL
        for (int p = 0; p < depth; p++) {
            vector a_element = VECTOR(broadcast)(((const real *)(void *)a.data)[p]);
            SIMD_UNROLL
            for (int j = 0; j < vectors; j++)
                sums[j] = VECTOR(fma)(a_element, patch[p][j], sums[j]);
        }
        SIMD_UNROLL
        for (int j = 0; j < vectors; j++)
            store(REAL, c_row + j, sums[j], LANES);
        a.data += a.row;
        c.data += c.row;
    } while (--m);
}

SIMD_INLINE void add_streams(tb_dtype type, int depth, size_t m, const gemm_block *block,
                             size_t step)
{
    gemm_matrix a = gemm_from(block->a, 0, step), b = gemm_from(block->b, step, 0), c = block->c;
    size_t n = block->n, j = 0;
    /* A single row of A stays in registers, once the compiler sees that no store changes it. */
    real lone_row[STREAMS];
    if (__builtin_constant_p(m))
        a.data = memcpy(lone_row, a.data, (size_t)depth * sizeof(real));
    b.column = size_of(type);
    c.column = sizeof(real);
    for (; j + TILE_COLUMNS <= n; j += TILE_COLUMNS)
        add_patch(type, depth, TILE_VECTORS, LANES, m, a, gemm_from(b, 0, j), gemm_from(c, 0, j));
    for (; j < n; j += LANES)
        add_patch(type, depth, 1, least(LANES, n - j), m, a, gemm_from(b, 0, j),
                  gemm_from(c, 0, j));
}

SIMD_INLINE void add_all_streams(tb_dtype type, const gemm_block *block)
{
    size_t step = 0;
    for (; block->m == 1 && step + STREAMS <= block->k; step += STREAMS)
        add_streams(type, STREAMS, 1, block, step);
    for (; step + STREAMS <= block->k; step += STREAMS)
        add_streams(type, STREAMS, block->m, block, step);
    SIMD_NO_UNROLL
    for (; step < block->k; step++)
        add_streams(type, 1, block->m, block, step);
}

static void multiply_by_streams(const gemm_block *restrict block)
{
    for (size_t i = 0; i < block->m && !block->accumulate; i++)
        memset(gemm_from(block->c, i, 0).data, 0, round_up(block->n, LANES) * sizeof(real));
    WITH_TYPE(block->b_type, add_all_streams, block);
}
