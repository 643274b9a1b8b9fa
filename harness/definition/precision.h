/* Rewrites a definition's source to compute more precisely, or as roughly as a right kernel may. */
#ifndef HARNESS_DEFINITION_PRECISION_H
#define HARNESS_DEFINITION_PRECISION_H

#include "harness/definition/tokens.h"

typedef enum { REAL_FLOAT, REAL_DOUBLE, REAL_LONG_DOUBLE } real_type;

typedef struct {
    real_type for_float, for_double; /* what each becomes, and its functions in math.h with it */
    bool jitters;                    /* exp, sqrt and their like are off by 2 ulp */
} precision;

/* The wide build gives the expected values. An op `is_single` if its floating arrays are all float.
 */
static inline precision precision_wide(bool is_single)
{
    return (precision){REAL_DOUBLE, is_single ? REAL_DOUBLE : REAL_LONG_DOUBLE, false};
}

/* The probe build shows how far rounding moves the outputs. For a single-precision op it turns
 * double into float, since a kernel need not sum in double just because the definition does. */
static inline precision precision_probe(bool is_single)
{
    return (precision){REAL_FLOAT, is_single ? REAL_FLOAT : REAL_DOUBLE, true};
}

/* The system's headers stay as they are. */
char *precision_rewrite(const token_list *source, precision wanted);

#endif
