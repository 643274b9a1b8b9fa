/* A kernel's requires=: a C expression over an op's sizes, compiled to a shared object. */
#ifndef HARNESS_LOAD_REQUIREMENT_H
#define HARNESS_LOAD_REQUIREMENT_H

#include "harness/load/compiler.h"
#include "harness/problem/op.h"

bool requirement_build(const compiler *cc, const op *kind, const char *expression,
                       const char *object, failure *why);

/* In a worker. One that has not been loaded takes every problem. */
typedef struct {
    bool (*takes)(const size_t *sizes);
    const char *text;
} requirement;

bool requirement_load(const char *object, requirement *self, failure *why);
bool requirement_takes(const requirement *self, const problem *of, failure *why);

#endif
