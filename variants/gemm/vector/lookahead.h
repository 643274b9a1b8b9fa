/* Prefetching from far memory, a line or two for each turn of a tile's loop. Spread so thinly, the
 * fetches hide behind the arithmetic. They follow memory's own order, since a walk down a column
 * would open a page for each line. */
#ifndef VARIANTS_GEMM_VECTOR_LOOKAHEAD_H
#define VARIANTS_GEMM_VECTOR_LOOKAHEAD_H

#include "variants/gemm/vector/real.h"

typedef struct {
    const char *at, *end; /* within the current run */
    ptrdiff_t stride, bytes;
    ptrdiff_t pace; /* the bytes that one turn fetches: one to two lines */
} lookahead;

SIMD_INLINE lookahead look_from(const gemm_runs *runs, size_t first, size_t pace)
{
    const char *at = runs->data + (ptrdiff_t)first * runs->stride;
    return (lookahead){at, at + runs->bytes, runs->stride, (ptrdiff_t)runs->bytes, (ptrdiff_t)pace};
}

SIMD_INLINE void fetch_ahead(bool into_l1, lookahead *self)
{
    prefetch_far(into_l1, self->at);
    prefetch_far(into_l1, self->at + self->pace - CACHE_LINE);
    self->at += self->pace;
    if (__builtin_expect(self->at >= self->end, false)) {
        self->end += self->stride;
        self->at = self->end - self->bytes;
    }
}

/* A strip of a single tile uses its rows of A faster than a line a turn. */
SIMD_INLINE size_t pace_for(const gemm_runs *runs, size_t turns)
{
    if (runs->count * runs->bytes <= turns * CACHE_LINE)
        return CACHE_LINE;
    return least((size_t)2 * CACHE_LINE, divide_up(runs->bytes, most(1, turns / runs->count)));
}

/* Chooses what a strip of tiles fetches in its `turns`. The last strips of a block share the `next`
 * block among them, and hurry if they are too few. The earlier ones fetch the `usual` runs. */
SIMD_INLINE lookahead look_ahead(const gemm_runs *usual, const gemm_runs *next, size_t turns,
                                 size_t strip, size_t strips)
{
    size_t lines = divide_up(next->bytes, CACHE_LINE), all_lines = next->count * lines;
    size_t hurry = all_lines > strips * turns ? 2 : 1, share = hurry * turns;
    size_t idle = strips - least(strips, divide_up(all_lines, most(1, share)));
    if (strip < idle)
        return look_from(usual, 0, pace_for(usual, turns));
    size_t done = (strip - idle) * share;
    lookahead self = look_from(next, done / lines, hurry * CACHE_LINE);
    self.at += done % lines * CACHE_LINE;
    return self;
}

#endif
