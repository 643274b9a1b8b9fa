/* What is known of the ways in which a kernel is not a general one, whether it declares them or
 * they have been found. */
#ifndef HARNESS_MEASURE_CAVEATS_H
#define HARNESS_MEASURE_CAVEATS_H

#include "harness/measure/method.h"

typedef enum {
    CAVEAT_SIZES,
    CAVEAT_ALIGNMENT,
    CAVEAT_SPECIAL_VALUES,
    CAVEAT_SUBNORMALS,
    CAVEAT_ACCURACY,
    CAVEAT_KINDS,
} caveat_kind;

typedef struct {
    char *detail; /* NULL unless the kernel has this caveat */

    /* Unless it is declared: the smallest problem known to show it, its cost and its command. */
    char *problem;
    double cost;
    char *reproduce;
    bool is_fatal; /* not even a time can be given with it: lost accuracy, or a race */
} caveat;

typedef struct {
    caveat of[CAVEAT_KINDS];
    leeway leeway; /* that they call for */
} caveats;

caveats caveats_declared(const candidate *who);
void caveats_free(caveats *self);

/* Keeps a copy, unless a smaller problem is known to show the same. */
void caveats_add(caveats *self, caveat_kind kind, const caveat *found);
void caveats_merge(caveats *self, const caveats *other);

/* Of those that were found, or of the fatal ones, that which the smallest problem shows; or NULL.
 */
const caveat *caveats_first_undeclared(const caveats *self, bool only_fatal);

void caveats_record(const caveats *self, result *into);

#endif
