/* A kernel's caveats: the sizes, alignments and values on which it fails, whether it declares them
 * or tbench has found them. */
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

    /* For a caveat that was found, not declared: the smallest problem known to show it, that
     * problem's cost, and the command that reproduces it. */
    char *problem;
    double cost;
    char *reproduce;
    bool is_fatal; /* the kernel cannot be timed: it loses accuracy, or has a race */
} caveat;

typedef struct {
    caveat of[CAVEAT_KINDS];
    leeway leeway; /* what verification must allow because of these caveats */
} caveats;

caveats caveats_declared(const candidate *who);
void caveats_free(caveats *self);

/* Stores a copy of `found`, unless a smaller problem is known to show the same kind of caveat. */
void caveats_add(caveats *self, caveat_kind kind, const caveat *found);
void caveats_merge(caveats *self, const caveats *other);

/* The undeclared caveat that shows on the smallest problem, or NULL if there is none. */
const caveat *caveats_first_undeclared(const caveats *self, bool only_fatal);

void caveats_record(const caveats *self, result *into);

#endif
