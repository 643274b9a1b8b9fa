/* A problem's expected values and error bounds, computed once for a few sets of data. They are kept
 * in a file that every worker maps. */
#ifndef HARNESS_CHECK_ANSWERS_H
#define HARNESS_CHECK_ANSWERS_H

#include "harness/check/judge.h"
#include "harness/problem/problem.h"

enum { MOST_ANSWER_SETS = 3 };

/* A special bound for integers. Elements that have it may be off by 1, but only a few of them: one,
 * plus one for every thousand elements of the output. */
#define RARELY_OFF_BY_ONE 0.5

/* What one element of an output must be. */
typedef struct expectation {
    union {
        double expected;
        uint64_t bits; /* of an integer, as its type stores them */
    };
    double bound; /* infinite where anything passes */
} expectation;

typedef struct {
    size_t bytes;
    size_t elements; /* of all the outputs */
    double seconds;  /* that one call of the definition took */
    unsigned count;
    dataset sets[MOST_ANSWER_SETS];
    expectation values[]; /* set by set, output by output, row-major */
} answers;

answers *answers_create(const char *path, const problem *of, unsigned count, failure *why);
answers *answers_open(const char *path, failure *why); /* read-only */
void answers_close(answers *self);                     /* takes NULL */

static inline expectation *answers_of_set(const answers *self, unsigned set)
{
    return (expectation *)self->values + set * self->elements;
}

/* The dataset with this index, with `answers` pointing at its expected values. */
dataset answers_data(const answers *self, unsigned set);

/* Judges the outputs against one set's expected values. If `values` is NULL, every element counts
 * as passed over. */
void answers_judge(const expectation *values, size_t outputs, judge *verdicts);

#endif
