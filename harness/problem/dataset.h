/* One filling of a problem's operands, and how strictly its output is judged. */
#ifndef HARNESS_PROBLEM_DATASET_H
#define HARNESS_PROBLEM_DATASET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    DATA_EXACT,     /* whole numbers, which any order of arithmetic gets exactly right */
    DATA_SHARP,     /* values that expose a loss of precision */
    DATA_PLAIN,     /* ordinary values with no structure, fit for timing */
    DATA_GIVEN,     /* the user's files */
    DATA_SPECIAL,   /* NaN, infinity and overflow, for an op whose sharp data has none */
    DATA_SUBNORMAL, /* likewise */
    DATA_KINDS,
} data_kind;

/* The allowances that a kernel's caveats give it. */
typedef struct {
    size_t alignment; /* it needs operands at multiples of so many bytes; or 0 */
    bool finite;      /* it needs finite values */
    bool normal;      /* it needs values that are not subnormal */
    double tolerance; /* it may be off by this share of the output's largest value */
} leeway;

typedef struct {
    data_kind kind;
    unsigned round;
    uint64_t seed;
    double effort;  /* the multiply-adds above which a reference may check only a sample */
    size_t doubted; /* the index of an output element that any such sample must include */
    leeway leeway;
    const struct expectation *answers; /* computed beforehand for this data, or NULL */
} dataset;

#endif
