/* A kernel's requires=, grid= and block=: C over an op's sizes, compiled to a shared object. */
#ifndef HARNESS_LOAD_EXPRESSIONS_H
#define HARNESS_LOAD_EXPRESSIONS_H

#include "harness/load/compiler.h"
#include "harness/load/keys.h"
#include "harness/problem/op.h"

bool expressions_are_among(const settings *keys);

/* They may use the kernel's `macros`, which are lines of #define. */
bool expressions_build(const compiler *cc, const op *kind, const settings *keys, const char *macros,
                       bool is_column_major, const char *object, failure *why);

/* In a worker. Until they have been loaded, they take every problem. */
typedef struct {
    bool (*evaluate)(const size_t *sizes, size_t *grid, size_t *block);
    const char *requirement;
} expressions;

bool expressions_load(const char *object, expressions *self, failure *why);

typedef struct {
    size_t grid[3], block[3];
} launch_shape;

/* Fails if the problem is not one that the kernel takes. */
bool expressions_evaluate(const expressions *self, const problem *of, launch_shape *launch,
                          failure *why);

#endif
