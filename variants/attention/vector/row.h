/* A few queries, as in decoding. Each key is read from memory once, and memory sets the speed.
 *
 * A turn takes one key from each stream, for all the queries. Scores lie in the order of the turns.
 */
#include "variants/attention/kernels.h"
#include "variants/counts.h"
#include "variants/simd/floats.h"

enum { CACHE_LINE = 64, PREFETCH_BYTES = 256, MOST_PAIRED = 2 };

typedef struct {
    _Alignas(vf32) float at[MOST_BLOCK_KEYS];
} row_scores;

/* One turn's keys or values, and one or two queries. */
typedef struct {
    const char *from[KEY_STREAMS];
    const query_row *rows;
    vf32 held[MOST_PAIRED][KEY_STREAMS]; /* dot products so far, or weights */
} turn;

/* `count` elements from `d` on: adds the weighted values to the sums, or multiplies the keys. */
SIMD_INLINE void take_vector(turn *self, size_t d, size_t count, size_t rows, bool mixes,
                             tb_dtype dtype)
{
    vf32 read[KEY_STREAMS];
    SIMD_UNROLL
    for (size_t j = 0; j < KEY_STREAMS; j++)
        read[j] = vf32_read(self->from[j], d, count, dtype);
    SIMD_UNROLL
    for (size_t i = 0; i < rows; i++) {
        vf32 own = vf32_load((mixes ? self->rows[i].sums : self->rows[i].query) + d);
        SIMD_UNROLL
        for (size_t j = 0; j < KEY_STREAMS; j++)
            if (mixes)
                own = vf32_fma(self->held[i][j], read[j], own);
            else
                self->held[i][j] = vf32_fma(own, read[j], self->held[i][j]);
        if (mixes)
            vf32_store(self->rows[i].sums + d, own);
    }
}

SIMD_INLINE void take_turn(turn *self, row_scores *scores, size_t slot, size_t rows, bool mixes,
                           tb_dtype dtype)
{
    size_t depth = self->rows->depth, size = tb_size_of(dtype), line = CACHE_LINE / size, d = 0;
    SIMD_UNROLL
    for (size_t i = 0; i < rows; i++) {
        SIMD_UNROLL
        for (size_t j = 0; j < KEY_STREAMS; j++)
            self->held[i][j] = vf32_broadcast(mixes ? scores[i].at[slot + j] : 0);
    }
    for (; d + line <= depth; d += line) {
        SIMD_UNROLL
        for (size_t j = 0; j < KEY_STREAMS; j++)
            __builtin_prefetch(self->from[j] + d * size + PREFETCH_BYTES);
        SIMD_UNROLL
        for (size_t offset = 0; offset < line; offset += VF32_LANES)
            take_vector(self, d + offset, VF32_LANES, rows, mixes, dtype);
    }
    for (; d + VF32_LANES <= depth; d += VF32_LANES)
        take_vector(self, d, VF32_LANES, rows, mixes, dtype);
    if (d < depth)
        take_vector(self, d, depth - d, rows, mixes, dtype);
    SIMD_UNROLL
    for (size_t i = 0; !mixes && i < rows; i++)
        vf32_sum_four(self->held[i], scores[i].at + slot);
}

SIMD_INLINE void take_turns(const query_row *rows, size_t count, const key_streams *block,
                            row_scores *scores, bool mixes, tb_dtype dtype)
{
    const streamed_rows *operand = mixes ? &block->v : &block->k;
    for (size_t slot = 0; slot < block->count; slot += KEY_STREAMS) {
        turn self = {.rows = rows};
        SIMD_UNROLL
        for (size_t j = 0; j < KEY_STREAMS; j++)
            self.from[j] = operand->first[j] + (ptrdiff_t)(slot / KEY_STREAMS) * operand->pitch;
        size_t row = 0;
        for (; row + MOST_PAIRED <= count; row += MOST_PAIRED, self.rows += MOST_PAIRED)
            take_turn(&self, scores + row, slot, MOST_PAIRED, mixes, dtype);
        if (row < count)
            take_turn(&self, scores + row, slot, 1, mixes, dtype);
    }
}

/* Turns the scores into weights, and shrinks the earlier sums if the largest score has grown. */
static void weigh_row(query_row *row, size_t keys, float *scores)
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
    if (largest != row->most) {
        vf32 shrink = vf32_exp2(vf32_broadcast(row->most - largest));
        for (size_t d = 0; d < row->depth; d += VF32_LANES)
            vf32_store(row->sums + d, vf32_load(row->sums + d) * shrink);
        row->total *= shrink[0];
        row->most = largest;
    }
    row->total += vf32_sum_lanes(total);
}

SIMD_INLINE void attend_rows_of(query_row *rows, size_t count, const key_streams *block,
                                tb_dtype dtype)
{
    row_scores scores[MOST_DECODED_ROWS];
    take_turns(rows, count, block, scores, false, dtype);
    for (size_t row = 0; row < count; row++)
        weigh_row(&rows[row], block->count, scores[row].at);
    take_turns(rows, count, block, scores, true, dtype);
}

static void attend_rows(query_row *rows, size_t count, const key_streams *block)
{
    switch (block->dtype) {
    case TB_F16: attend_rows_of(rows, count, block, TB_F16); break;
    case TB_BF16: attend_rows_of(rows, count, block, TB_BF16); break;
    default: attend_rows_of(rows, count, block, TB_F32);
    }
}
