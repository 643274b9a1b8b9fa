/* A row takes three passes: its maximum, its exps and their sum, and the division. The first waits
 * for memory, the second for arithmetic and the third for stores. So one loop does the first for
 * the next row, the second for this one, and the third for the previous one, called `last` here. */
#include "variants/rowwise/vector/loops.h"

/* Streaming stores go out in runs. Mixed line by line with ordinary stores, they cost a Zen 1 a
 * third of its speed. */
enum { RUN_BYTES = 512 };

typedef struct {
    const char *next, *row;
    char *last;  /* in y */
    float *exps; /* the last row's, which give way to this one's */
    size_t cols;
    float scale;
    float most;    /* of this row, and afterwards of the next */
    float inverse; /* of the last row's sum, and afterwards of this one's */
} pipeline;

SIMD_INLINE vf32 fold_max(const char *row, size_t begin, size_t end, vf32 most, tb_dtype dtype)
{
    size_t i = begin;
    for (; i + LANES <= end; i += LANES)
        most = vf32_max(most, vf32_read(row, i, LANES, dtype));
    return i == end
               ? most
               : vf32_max(most, vf32_first(vf32_read(row, i, end - i, dtype), end - i, -INFINITY));
}

SIMD_INLINE void divide(const pipeline *self, size_t begin, size_t end, bool streams,
                        tb_dtype dtype)
{
    size_t i = begin;
    for (; i + LANES <= end; i += LANES)
        vf32_write(self->last, i, vf32_load(self->exps + i) * self->inverse, streams, dtype);
    if (i < end)
        vf32_write_partial(self->last, i,
                           vf32_load_partial(self->exps + i, end - i) * self->inverse, end - i,
                           dtype);
}

SIMD_INLINE vf32 exponent_of(const pipeline *self, vf32 scores)
{
    return (scores - self->most) * self->scale;
}

/* One turn of the pipeline. The previous row's exps are divided before this row's overwrite them.
 * The division runs `head` elements ahead, so that its streaming stores are aligned. */
SIMD_INLINE void advance(pipeline *shared, bool has_last, bool streams, tb_dtype dtype)
{
    const pipeline self = *shared;
    size_t head = has_last ? unaligned_head(self.last, streams, dtype) : 0, i = 0;
    size_t run = streams ? RUN_BYTES / tb_size_of(dtype) : STEP;
    vf32 most = vf32_broadcast(-INFINITY), sum = {0};
    if (has_last)
        divide(&self, 0, head, false, dtype);
    for (; i + head + STEP <= self.cols; i += STEP) {
        vf32 scores[CHAINS], exps[CHAINS];
        /* With narrow vectors the exponentials set the pace, and a plain prefetch is cheaper. */
        prefetch_step(self.next, i, streams && LANES >= 16, dtype);
        if (has_last && i % run == 0)
            divide(&self, i + head, streams ? smaller(i + head + run, self.cols) : i + head + run,
                   streams, dtype);
        SIMD_UNROLL
        for (size_t j = 0; j < CHAINS; j++) {
            scores[j] = vf32_read(self.next, i + j * LANES, LANES, dtype);
            exps[j] = exponent_of(&self, vf32_read(self.row, i + j * LANES, LANES, dtype));
        }
        most = vf32_max(most,
                        vf32_max(vf32_max(scores[0], scores[1]), vf32_max(scores[2], scores[3])));
        vf32_exp2_each(exps, CHAINS);
        SIMD_UNROLL
        for (size_t j = 0; j < CHAINS; j++)
            vf32_store(self.exps + i + j * LANES, exps[j]);
        sum += (exps[0] + exps[1]) + (exps[2] + exps[3]);
    }

    if (has_last)
        divide(&self, round_up(i, run) + head, self.cols, streams, dtype);
    most = fold_max(self.next, i, self.cols, most, dtype);
    for (; i < self.cols; i += LANES) {
        size_t count = self.cols - i;
        vf32 scores = count >= LANES
                          ? vf32_read(self.row, i, LANES, dtype)
                          : vf32_first(vf32_read(self.row, i, count, dtype), count, -INFINITY);
        vf32 exps = vf32_exp2(exponent_of(&self, scores));
        vf32_store(self.exps + i, exps);
        sum += exps;
    }
    shared->most = vf32_max_lanes(most);
    shared->inverse = 1 / vf32_sum_lanes(sum);
}

SIMD_INLINE void softmax(const row_block *block, bool streams, tb_dtype dtype)
{
    size_t pitch = block->cols * tb_size_of(dtype);
    pipeline self = {.next = block->x,
                     .last = block->y,
                     .exps = block->exps,
                     .cols = block->cols,
                     .scale = block->scale * LOG2_E};
    self.most = vf32_max_lanes(fold_max(block->x, 0, self.cols, vf32_broadcast(-INFINITY), dtype));
    for (size_t row = 0; row < block->rows; row++) {
        self.row = self.next;
        self.next += row + 1 < block->rows ? pitch : 0;
        if (row == 0)
            advance(&self, false, false, dtype);
        else
            advance(&self, true, streams, dtype);
        self.last = block->y + row * pitch;
    }
    size_t head = unaligned_head(self.last, streams, dtype);
    divide(&self, 0, head, false, dtype);
    divide(&self, head, self.cols, streams, dtype);
}

void SIMD_NAME(softmax_rows)(const row_block *block)
{
    FOR_EACH_KIND(softmax, block);
    if (block->streams)
        stream_fence();
}
