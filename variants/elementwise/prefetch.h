/* Prefetching operands. A prefetch retires at once where a load waits, so a lead of a few lines
 * keeps more reads from memory in flight. A longer lead is slower than none. */
#ifndef VARIANTS_ELEMENTWISE_PREFETCH_H
#define VARIANTS_ELEMENTWISE_PREFETCH_H

#include "variants/elementwise/rows.h"
#include "variants/simd/designs.h"

/* In bytes: for each of two inputs, and for each of up to a batch. */
enum { PAIR_LEAD = 512, BATCH_LEAD = 256 };

/* A Zen 5 keeps enough reads in flight by itself, once it has many streams. */
static inline bool prefetch_pays(size_t inputs, simd_design design)
{
    return design != SIMD_ZEN_5 || inputs <= 4;
}

enum { OUTPUT_LEAD = 512, SHORTEST_PREFETCHED_OUTPUT = 32 << 10 };

/* Over how much of a run ordinary stores prefetch their lines. That gains 5% in L3 with AVX2, and
 * nothing on a Zen 5. They stop short of the end, since another thread may own what follows. */
static inline size_t output_bytes_to_prefetch(size_t vector_bytes, size_t bytes)
{
    return vector_bytes == 32 && bytes >= SHORTEST_PREFETCHED_OUTPUT ? bytes - OUTPUT_LEAD : 0;
}

static inline void prefetch_bytes(const char *from, size_t bytes)
{
    for (size_t offset = 0; offset < bytes; offset += ROWS_LINE)
        __builtin_prefetch(from + offset);
}

#endif
