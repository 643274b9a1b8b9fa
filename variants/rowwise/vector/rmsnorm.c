/* One loop sums the squares of the next row while it writes this one, so that reads from memory and
 * writes to it go on together. */
#include "variants/rowwise/vector/loops.h"

typedef struct {
    const char *x, *weight;
    char *y;
    float scale;
} row;

SIMD_INLINE vf32 fold_squares(const char *x, size_t begin, size_t end, vf32 sum, tb_dtype dtype)
{
    size_t i = begin;
    for (; i + LANES <= end; i += LANES) {
        vf32 value = vf32_read(x, i, LANES, dtype);
        sum = vf32_fma(value, value, sum);
    }
    vf32 rest = i < end ? vf32_read(x, i, end - i, dtype) : (vf32){0};
    return vf32_fma(rest, rest, sum);
}

SIMD_INLINE vf32 scaled(row self, size_t index, size_t count, tb_dtype dtype)
{
    return vf32_read(self.x, index, count, dtype) * self.scale *
           vf32_read(self.weight, index, count, dtype);
}

SIMD_INLINE void write_span(row self, size_t begin, size_t end, bool streams, tb_dtype dtype)
{
    size_t i = begin;
    for (; i + LANES <= end; i += LANES)
        vf32_write(self.y, i, scaled(self, i, LANES, dtype), streams, dtype);
    if (i < end)
        vf32_write_partial(self.y, i, scaled(self, i, end - i, dtype), end - i, dtype);
}

/* Writes the row `self` if `writes` is set, and returns the sum of the squares of `next`. */
SIMD_INLINE float advance(row self, const char *next, size_t cols, bool writes, bool streams,
                          tb_dtype dtype)
{
    size_t head = writes ? unaligned_head(self.y, streams, dtype) : 0, i = 0;
    vf32 sums[CHAINS] = {0};
    if (writes)
        write_span(self, 0, head, false, dtype);
    for (; i + head + STEP <= cols; i += STEP) {
        prefetch_step(next, i, streams, dtype);
        if (writes && !streams)
            prefetch_step(self.y, i, false, dtype);
        vf32 results[CHAINS]; /* all read first: a compiler moves no load above a store to y */
        SIMD_UNROLL
        for (size_t j = 0; j < CHAINS; j++) {
            vf32 value = vf32_read(next, i + j * LANES, LANES, dtype);
            sums[j] = vf32_fma(value, value, sums[j]);
            results[j] = writes ? scaled(self, i + head + j * LANES, LANES, dtype) : value;
        }
        SIMD_UNROLL
        for (size_t j = 0; writes && j < CHAINS; j++)
            vf32_write(self.y, i + head + j * LANES, results[j], streams, dtype);
    }
    if (writes)
        write_span(self, i + head, cols, streams, dtype);
    return vf32_sum_lanes(
        fold_squares(next, i, cols, (sums[0] + sums[1]) + (sums[2] + sums[3]), dtype));
}

SIMD_INLINE void rmsnorm(const row_block *block, bool streams, tb_dtype dtype)
{
    size_t cols = block->cols, pitch = cols * tb_size_of(dtype);
    row self = {block->x, block->weight, block->y, 0};
    float squares = advance(self, self.x, cols, false, false, dtype);
    for (size_t left = block->rows; left > 0; left--, self.x += pitch, self.y += pitch) {
        self.scale = 1 / sqrtf(squares / (float)cols + block->eps);
        squares = advance(self, self.x + (left > 1 ? pitch : 0), cols, true, streams, dtype);
    }
}

void SIMD_NAME(rmsnorm_rows)(const row_block *block)
{
    FOR_EACH_KIND(rmsnorm, block);
    if (block->streams)
        stream_fence();
}
