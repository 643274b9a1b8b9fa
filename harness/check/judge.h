/* Compares an output with a reference, element by element. */
#ifndef HARNESS_CHECK_JUDGE_H
#define HARNESS_CHECK_JUDGE_H

#include <math.h>

#include "harness/problem/cursor.h"
#include "harness/problem/dataset.h"

typedef struct {
    size_t index;
    long double value, expected;
    double bound;
} judged_element;

typedef struct judge {
    cursor output;
    void *record;      /* if not NULL, a plain array that gets the expected values */
    bool signed_zeros; /* set by the reference if 0 and -0 must be told apart */

    leeway leeway;
    double least_bound; /* the kernel's declared tolerance, as an absolute bound */

    size_t judged, wrong;
    size_t passed_over;   /* set by the reference: the elements that it skipped */
    double max_error;     /* the worst, as a share of its bound */
    judged_element first; /* the wrong element with the lowest index */
} judge;

judge judge_start(const tb_tensor *output, leeway granted, void *record);

/* Moves to this row-major index. */
void judge_seek(judge *self, size_t index);

/* The next element must be what some number within `bound` of `expected` rounds to in the
 * output's type. A NaN passes only where one is expected. An infinite bound accepts anything,
 * for results that the op leaves open. */
void judge_next(judge *self, double expected, double bound);

/* Like judge_next, for an integer output. All 64 bits are compared. */
void judge_next_whole(judge *self, long double expected, double bound);

/* The error that a declared tolerance allows in a sum of `terms` terms whose absolute values add up
 * to `magnitude`. This matters in a small output, where every sum may cancel and leave
 * `least_bound` near 0. */
static inline double judge_tolerated(const judge *self, double magnitude, size_t terms)
{
    double tolerance = self->leeway.tolerance;
    return tolerance > 0 && isfinite(magnitude) && terms
               ? tolerance * magnitude / sqrt((double)terms)
               : 0;
}

/* True if the reference has accounted for every element, and none is wrong. */
bool judge_accepts(const judge *self, const char *output_name, failure *why);

#endif
