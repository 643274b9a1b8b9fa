/* What the kernels of softmax and rmsnorm share. */
#ifndef VARIANTS_ROWWISE_VECTOR_LOOPS_H
#define VARIANTS_ROWWISE_VECTOR_LOOPS_H

#include "variants/counts.h"
#include "variants/rowwise/kernels.h"
#include "variants/simd/floats.h"

enum { LANES = VF32_LANES, CHAINS = 4, STEP = CHAINS * LANES };
enum { CACHE_LINE = 64, PREFETCH_BYTES = 2048 };

/* Elements before the first one from which a row can be written in whole vectors. */
SIMD_INLINE size_t unaligned_head(const char *row, bool streams, tb_dtype dtype)
{
    size_t size = tb_size_of(dtype);
    return streams ? (-(uintptr_t)row % (LANES * size)) / size : 0;
}

SIMD_INLINE void prefetch_step(const char *row, size_t index, tb_dtype dtype)
{
    SIMD_UNROLL
    for (size_t offset = 0; offset < STEP * tb_size_of(dtype); offset += CACHE_LINE)
        __builtin_prefetch(row + index * tb_size_of(dtype) + offset + PREFETCH_BYTES);
}

/* Calls loop(block, streams, dtype) with constants, so that each pair gets code of its own. */
#define FOR_EACH_KIND(loop, block)                                                                 \
    ((block)->streams ? FOR_EACH_TYPE(loop, block, true) : FOR_EACH_TYPE(loop, block, false))
#define FOR_EACH_TYPE(loop, block, streams)                                                        \
    ((block)->dtype == TB_F32   ? loop(block, streams, TB_F32)                                     \
     : (block)->dtype == TB_F16 ? loop(block, streams, TB_F16)                                     \
                                : loop(block, streams, TB_BF16))

#endif
