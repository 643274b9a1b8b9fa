/* Holds an output against a reference, element by element. */
#ifndef HARNESS_CHECK_JUDGE_H
#define HARNESS_CHECK_JUDGE_H

#include "harness/problem/cursor.h"

typedef struct judge {
    cursor output;
    void *record;      /* if not NULL, a plain array that gets the expected values */
    bool signed_zeros; /* for a reference to set: 0 is not -0 */

    size_t judged, wrong;
    double max_error; /* the worst, as a share of its bound */
    struct {
        size_t index;
        double value, expected, bound;
    } first;
} judge;

judge judge_start(const tb_tensor *output, void *record);

/* Moves to this row-major index. */
void judge_seek(judge *self, size_t index);

/* The next element must be what some number within `bound` of `expected` rounds to in the
 * output's type. A NaN passes only where one is expected. An infinite bound accepts anything,
 * for results that the op leaves open. */
void judge_next(judge *self, double expected, double bound);

/* True if every element was judged and right. */
bool judge_accepts(const judge *self, const char *output_name, failure *why);

#endif
