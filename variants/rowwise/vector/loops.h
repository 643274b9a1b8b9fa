/* What the kernels of softmax and rmsnorm share. */
#ifndef VARIANTS_ROWWISE_VECTOR_LOOPS_H
#define VARIANTS_ROWWISE_VECTOR_LOOPS_H

#include "variants/counts.h"
#include "variants/rowwise/kernels.h"
#include "variants/simd/floats.h"

enum { LANES = VF32_LANES, CHAINS = 4, STEP = CHAINS * LANES };
enum { CACHE_LINE = 64, PAGE = 4096, PREFETCH_BYTES = 2048, PREFETCHED_PAGES = 4 };

/* Elements before the first one from which a row can be written in whole vectors. */
SIMD_INLINE size_t unaligned_head(const char *row, bool streams, tb_dtype dtype)
{
    size_t size = tb_size_of(dtype);
    return streams ? (-(uintptr_t)row % (LANES * size)) / size : 0;
}

/* One stream cannot keep memory busy, and each page is a stream of its own to the hardware. So
 * while one group of pages is read, the pages of the next group are fetched by turns. */
SIMD_INLINE ptrdiff_t far_lead(const char *address)
{
    size_t group = (size_t)PREFETCHED_PAGES * PAGE, at = (uintptr_t)address % group;
    size_t line = at / CACHE_LINE;
    return (ptrdiff_t)(group - at + line % PREFETCHED_PAGES * PAGE +
                       line / PREFETCHED_PAGES * CACHE_LINE);
}

SIMD_INLINE void prefetch_step(const char *row, size_t index, bool is_far, tb_dtype dtype)
{
    SIMD_UNROLL
    for (size_t offset = 0; offset < STEP * tb_size_of(dtype); offset += CACHE_LINE) {
        const char *line = row + index * tb_size_of(dtype) + offset;
        if (is_far)
            __builtin_prefetch(line + far_lead(line), 0, 2);
        else
            __builtin_prefetch(line + PREFETCH_BYTES);
    }
}

/* Calls loop(block, streams, dtype) with constants, so that each pair gets code of its own. */
#define FOR_EACH_KIND(loop, block)                                                                 \
    ((block)->streams ? FOR_EACH_TYPE(loop, block, true) : FOR_EACH_TYPE(loop, block, false))
#define FOR_EACH_TYPE(loop, block, streams)                                                        \
    ((block)->dtype == TB_F32   ? loop(block, streams, TB_F32)                                     \
     : (block)->dtype == TB_F16 ? loop(block, streams, TB_F16)                                     \
                                : loop(block, streams, TB_BF16))

#endif
