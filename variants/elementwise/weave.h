/* The order in which a kernel takes the elements of a run:
 *
 *     for (weave span = weave_start(run); span.begin < run->length; weave_next(&span))
 *         ... the elements from span.begin up to span.end ...
 *
 * Mostly that is one span. But a prefetcher runs only so far ahead of each stream, and one or two
 * inputs are too few streams to keep memory busy. So a long run from memory is cut into parts,
 * which take turns; every span is then a multiple of ROWS_LINE. */
#ifndef VARIANTS_ELEMENTWISE_WEAVE_H
#define VARIANTS_ELEMENTWISE_WEAVE_H

#include "variants/elementwise/rows.h"

enum { WEAVE_PARTS = 3 };
/* In elements. Parts that were whole pages apart would all compete for the same cache sets. */
enum { WEAVE_TURN = 128, WEAVE_PAGE = 4096, WEAVE_STAGGER = 5 * WEAVE_TURN };

typedef struct {
    size_t begin, end;
    size_t part, woven, length; /* elements in one part, in all the parts, and in the run */
} weave;

static inline weave weave_start(const rows_run *run)
{
    size_t length = run->length;
    if (!run->stream || run->first + run->inputs > 2 || length < (size_t)4 * WEAVE_PAGE)
        return (weave){.end = length, .length = length};
    size_t part = (length / WEAVE_PARTS - WEAVE_STAGGER) / WEAVE_PAGE * WEAVE_PAGE + WEAVE_STAGGER;
    return (weave){.end = WEAVE_TURN, .part = part, .woven = WEAVE_PARTS * part, .length = length};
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
        span->begin = span->begin - span->woven + WEAVE_TURN;
    span->end = span->begin + WEAVE_TURN;
}

#endif
