/* The order in which a kernel takes the elements of a run:
 *
 *     for (weave span = weave_start(run, turn); span.begin < run->length; weave_next(&span))
 *         ... the elements from span.begin up to span.end ...
 *
 * Mostly that is one span. But a prefetcher runs only so far ahead of each stream, and one or two
 * inputs are too few streams to keep memory busy. So a long run from memory may be cut into parts,
 * which take turns; every span is then a multiple of ROWS_LINE. */
#ifndef VARIANTS_ELEMENTWISE_WEAVE_H
#define VARIANTS_ELEMENTWISE_WEAVE_H

#include "variants/elementwise/rows.h"

enum { WEAVE_PARTS = 3 };
/* In elements. Parts that were whole pages apart would all compete for the same cache sets. */
enum { WEAVE_LONGEST_TURN = 128, WEAVE_PAGE = 4096, WEAVE_STAGGER = 5 * WEAVE_LONGEST_TURN };

typedef struct {
    size_t begin, end;
    size_t turn, part, woven, length; /* elements in a turn, a part, all the parts, and the run */
} weave;

/* The best turn for elements of this size: about four cache lines of each input. */
static inline size_t weave_turn(size_t size)
{
    return size < sizeof(float) ? WEAVE_LONGEST_TURN : ROWS_LINE;
}

static inline weave weave_start(const rows_run *run, size_t turn)
{
    size_t length = run->length;
    if (!run->stream || !run->weaves || length < (size_t)4 * WEAVE_PAGE)
        return (weave){.end = length, .length = length};
    size_t part = (length / WEAVE_PARTS - WEAVE_STAGGER) / WEAVE_PAGE * WEAVE_PAGE + WEAVE_STAGGER;
    return (weave){
        .end = turn, .turn = turn, .part = part, .woven = WEAVE_PARTS * part, .length = length};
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
