/* The order in which a kernel takes the elements of a run:
 *
 *     for (weave span = weave_start(run, turn); span.begin < run->length; weave_next(&span))
 *         ... the elements from span.begin up to span.end ...
 *
 * Mostly that is one span. But a prefetcher runs only so far ahead of each stream, and a few inputs
 * are too few streams to keep memory busy. So a long run from memory may be cut into parts, which
 * take turns. A turn is a whole number of cache lines of every operand. */
#ifndef VARIANTS_ELEMENTWISE_WEAVE_H
#define VARIANTS_ELEMENTWISE_WEAVE_H

#include "variants/elementwise/rows.h"
#include "variants/simd/designs.h"

/* In elements. Parts that were whole pages apart would all compete for the same cache sets. */
enum { WEAVE_LONGEST_TURN = 128, WEAVE_PAGE = 4096, WEAVE_STAGGER = 5 * WEAVE_LONGEST_TURN };

typedef struct {
    size_t begin, end;
    size_t turn, part, woven, length; /* elements in a turn, a part, all the parts, and the run */
} weave;

/* Two to four inputs become six to eight streams. A Zen 5 is slower with more than it was given. */
static inline size_t weave_parts(size_t inputs, simd_design design)
{
    return design == SIMD_ZEN_5 || inputs > 4 ? 1 : inputs > 2 ? 2 : 3;
}

/* A turn that pays for a kernel's set-up: about four cache lines of inputs of this size. */
static inline size_t weave_turn(size_t size)
{
    return size < sizeof(float) ? WEAVE_LONGEST_TURN : ROWS_LINE;
}

static inline weave weave_none(const rows_run *run)
{
    return (weave){.end = run->length, .length = run->length};
}

static inline weave weave_start(const rows_run *run, size_t turn)
{
    size_t length = run->length, parts = run->weave_parts;
    if (!run->stream || parts == 1 || length < (size_t)4 * WEAVE_PAGE)
        return weave_none(run);
    size_t part = (length / parts - WEAVE_STAGGER) / WEAVE_PAGE * WEAVE_PAGE + WEAVE_STAGGER;
    return (weave){
        .end = turn, .turn = turn, .part = part, .woven = parts * part, .length = length};
}

static inline void weave_next(weave *span)
{
    if (span->end >= span->woven) { /* the last turn of all, or what was left over after it */
        span->begin = span->end;
        span->end = span->length;
        return;
    }
    span->begin += span->part;
    if (span->begin >= span->woven)
        span->begin = span->begin - span->woven + span->turn;
    span->end = span->begin + span->turn;
}

#endif
