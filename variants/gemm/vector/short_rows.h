/* One column of B, and an A whose rows are shorter than a vector and adjoin. A load then brings
 * several rows, and a permutation pads each of them to a power of two:
 *
 *     A, loaded     a00 a01 a02 a10 a11 a12 a20 a21 ...
 *     padded        a00 a01 a02  0  a10 a11 a12  0  ...
 *     B              b0  b1  b2  0   b0  b1  b2  0  ...
 *
 * Adding up adjacent lanes of several such products gives a whole vector of C. */
#include "variants/gemm/tuning.h"
#include "variants/gemm/vector/real.h"
#include "variants/simd/floats.h"

typedef struct {
    size_t k, steps; /* a row's length, and the lanes that it takes */
    bool permutes;   /* if not, the rows lie right as they are loaded */
    vu32 sources;    /* the lane of a load that each lane takes... */
    vu32 is_kept;    /* ...unless it is padding */
    vector b;
} padding;

SIMD_INLINE padding padding_for(size_t steps, bool permutes, const gemm_block *block)
{
    uint32_t k = (uint32_t)block->k;
    vu32 lanes = (vu32)vi32_lane_numbers(), step = lanes % (uint32_t)steps;
    vector column = gather(REAL, block->unpacked.data, block->unpacked.row, k);
    return (padding){k,
                     steps,
                     permutes,
                     lanes / (uint32_t)steps * k + step,
                     (vu32)(step < k),
                     vf32_permute(column, step)};
}

/* The totals of a vector's worth of rows. The loads stay within `readable` elements, which is
 * SIZE_MAX where whole vectors are safe. */
SIMD_INLINE vector add_up_short_rows(padding form, const real *a, size_t readable)
{
    vector sums[2 * LANES];
    SIMD_UNROLL
    for (size_t v = 0; v < form.steps; v++) {
        size_t first = v * (LANES / form.steps) * form.k;
        vector rows = readable == SIZE_MAX ? vf32_load(a + first)
                                           : load(REAL, a + least(first, readable),
                                                  least(LANES, readable - least(first, readable)));
        if (form.permutes)
            rows = vf32_permute(rows, form.sources);
        sums[v] = (vector)((vu32)rows & form.is_kept) * form.b;
    }
    SIMD_UNROLL
    for (size_t v = 0; v + 1 < form.steps; v++) /* each level of the tree follows the one before */
        sums[form.steps + v] = vf32_add_pairs(sums[2 * v], sums[2 * v + 1]);
    return sums[2 * form.steps - 2];
}

/* A whole load reads on into later rows, so the last rows take masked ones, which are slower. */
SIMD_INLINE void multiply_short_rows_as(padding form, const gemm_block *restrict block)
{
    const real *a = (const real *)(void *)block->a.data;
    real *c = (real *)(void *)block->c.data;
    size_t left = block->m;
    for (; left >= (size_t)2 * LANES; left -= LANES, a += LANES * form.k, c += LANES) {
        for (size_t at = 0; block->reach == GEMM_FAR && at < form.k * sizeof(vector);
             at += CACHE_LINE)
            __builtin_prefetch((const char *)a + GEMM_FETCHED_LEAD + at);
        vf32_store(c, add_up_short_rows(form, a, SIZE_MAX));
    }
    for (size_t rows; (rows = least(LANES, left)); left -= rows, a += rows * form.k, c += rows)
        store(REAL, c, add_up_short_rows(form, a, rows * form.k), rows);
}

static void multiply_short_rows(const gemm_block *block)
{
    SIMD_UNROLL
    for (size_t steps = 2; steps <= LANES; steps *= 2) {
        if (steps != gemm_padded_steps(block->k))
            continue;
        if (gemm_short_rows_move(block->k, LANES))
            multiply_short_rows_as(padding_for(steps, true, block), block);
        else
            multiply_short_rows_as(padding_for(steps, false, block), block);
    }
}
