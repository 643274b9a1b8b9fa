/* A user's function that is no tb_variant of its own. Hooks of tbench's drive it, and find this in
 * call->state. */
#ifndef HARNESS_LOAD_FOREIGN_H
#define HARNESS_LOAD_FOREIGN_H

#include "harness/problem/op.h"

typedef struct {
    void (*function)(void);
    void *arguments;

    /* For the caller to set before `prepare`. */
    const problem *problem;
    size_t alignment;
} foreign_function;

#endif
