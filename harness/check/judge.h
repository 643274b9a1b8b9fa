/* Holds an output against a reference, element by element. */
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
    bool signed_zeros; /* for a reference to set: 0 is not -0 */

    leeway leeway;
    double least_bound; /* what a declared tolerance comes to */

    size_t judged, wrong;
    size_t passed_over;   /* for a reference to set: elements that it did not work out */
    double max_error;     /* the worst, as a share of its bound */
    judged_element first; /* of those that are wrong */
} judge;

judge judge_start(const tb_tensor *output, leeway granted, void *record);

/* Moves to this row-major index. */
void judge_seek(judge *self, size_t index);

/* The next element must be what some number within `bound` of `expected` rounds to in the
 * output's type. A NaN passes only where one is expected. An infinite bound accepts anything,
 * for results that the op leaves open. */
void judge_next(judge *self, double expected, double bound);

/* The same for an integer output, in all 64 bits. */
void judge_next_whole(judge *self, long double expected, double bound);

/* What a declared tolerance comes to for a sum of so many terms, whose absolute values add up to
 * `magnitude`. It counts where an output has so few elements that all may have cancelled. */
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
