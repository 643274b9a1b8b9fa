/* One query at a time, as in decoding. Each key is used once, so this runs at the speed of memory.
 */
#include "variants/attention/kernels.h"
#include "variants/counts.h"
#include "variants/simd/floats.h"

enum { KEYS_AT_ONCE = 4, MIXED_VECTORS = 8, FLOATS_IN_A_LINE = 16 };

SIMD_INLINE void prefetch_row(const float *row, size_t depth)
{
    for (size_t d = 0; d < depth; d += FLOATS_IN_A_LINE)
        __builtin_prefetch(row + d);
}

/* It also prefetches this block's values and the next block's keys, so that memory stays busy. */
static void score_keys(const query_row *row, const key_block *block, float *scores)
{
    size_t whole = row->depth / VF32_LANES * VF32_LANES;
    for (size_t first = 0; first < block->count; first += KEYS_AT_ONCE) {
        const float *keys[KEYS_AT_ONCE];
        vf32 dots[KEYS_AT_ONCE] = {0};
        SIMD_UNROLL
        for (size_t i = 0; i < KEYS_AT_ONCE; i++) {
            size_t key = smaller(first + i, block->count - 1);
            keys[i] = block->k + key * block->k_pitch;
            prefetch_row(block->v + key * block->v_pitch, row->depth);
            prefetch_row(keys[i] + block->count * block->k_pitch, row->depth);
        }
        for (size_t d = 0; d < whole; d += VF32_LANES) {
            SIMD_UNROLL
            for (size_t i = 0; i < KEYS_AT_ONCE; i++)
                dots[i] = vf32_fma(vf32_load(row->query + d), vf32_load(keys[i] + d), dots[i]);
        }
        if (whole < row->depth) {
            SIMD_UNROLL
            for (size_t i = 0; i < KEYS_AT_ONCE; i++)
                dots[i] = vf32_fma(vf32_load(row->query + whole),
                                   vf32_load_partial(keys[i] + whole, row->depth - whole), dots[i]);
        }
        vf32_sum_four(dots, scores + first);
    }
}

/* Turns the scores into weights, and returns the factor by which the earlier ones shrink. */
static vf32 weigh_row(query_row *row, size_t keys, float *scores)
{
    vf32 most = vf32_broadcast(row->most), total = {0};
    for (size_t key = keys; key % VF32_LANES; key++)
        scores[key] = -INFINITY;
    for (size_t key = 0; key < keys; key += VF32_LANES)
        most = vf32_max(most, vf32_load(scores + key));
    float largest = vf32_max_lanes(most);
    for (size_t key = 0; key < keys; key += VF32_LANES) {
        vf32 weights = vf32_exp2(vf32_load(scores + key) - largest);
        vf32_store(scores + key, weights);
        total += weights;
    }
    vf32 shrink = vf32_exp2(vf32_broadcast(row->most - largest));
    row->total = row->total * shrink[0] + vf32_sum_lanes(total);
    row->most = largest;
    return shrink;
}

/* Scales the row's sums by `shrink`, and adds the weighted values, for `vectors` vectors from
 * element `d` on. `count` is the number of lanes in use. */
SIMD_INLINE void mix_values(const query_row *row, const key_block *block, const float *weights,
                            vf32 shrink, size_t d, size_t vectors, size_t count)
{
    vf32 sums[MIXED_VECTORS];
    SIMD_UNROLL
    for (size_t j = 0; j < vectors; j++)
        sums[j] = vf32_load(row->sums + d + j * VF32_LANES) * shrink;
    for (size_t key = 0; key < block->count; key++) {
        SIMD_UNROLL
        for (size_t j = 0; j < vectors; j++)
            sums[j] = vf32_fma(
                vf32_broadcast(weights[key]),
                vf32_read(block->v, key * block->v_pitch + d + j * VF32_LANES, count, TB_F32),
                sums[j]);
    }
    SIMD_UNROLL
    for (size_t j = 0; j < vectors; j++)
        vf32_store(row->sums + d + j * VF32_LANES, sums[j]);
}

static void attend_row(query_row *row, const key_block *block)
{
    _Alignas(vf32) float scores[MOST_BLOCK_KEYS];
    score_keys(row, block, scores);
    vf32 shrink = weigh_row(row, block->count, scores);
    size_t d = 0;
    SIMD_UNROLL
    for (size_t vectors = MIXED_VECTORS; vectors > 0; vectors /= 2)
        for (; d + vectors * VF32_LANES <= row->depth; d += vectors * VF32_LANES)
            mix_values(row, block, scores, shrink, d, vectors, VF32_LANES);
    if (d < row->depth)
        mix_values(row, block, scores, shrink, d, 1, row->depth - d);
}
