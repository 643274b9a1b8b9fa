/* Each element's bound, from how far a few runs of the definition lie from its expected value. */
#ifndef HARNESS_DEFINITION_BOUNDS_H
#define HARNESS_DEFINITION_BOUNDS_H

#include "harness/check/answers.h"

/* One output, as plain arrays of its type. */
typedef struct {
    tb_dtype dtype;
    size_t elements;
    const void *plain;      /* from the data as it is */
    const void *moved[2];   /* from the data moved one way, and as far the other way */
    double ulps;            /* by which it was moved: the root mean square */
    bool involves_rounding; /* otherwise there is only one right expectation */
    bool has_float_inputs;  /* otherwise the other runs rounded up and down */
    bool has_overflowed;
    double least_typical; /* a floor for the root mean square, which a few elements may miss */
} samples;

typedef struct {
    size_t judged;        /* elements with a finite bound */
    size_t tight, vague;  /* large elements whose bound is below their size, or is not */
    size_t conflicts;     /* elements that are a NaN in higher precision alone */
    size_t vague_example; /* the index of a vague or conflicting element */
    double typical;       /* the root mean square */
} bounds_tally;

/* `values` has the expected values, and gets the bounds. */
bounds_tally bounds_derive(const samples *from, expectation *values);

#endif
