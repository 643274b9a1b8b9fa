/* A kernel's requires=, grid= and block=, and the arguments of a launch: C over an op's sizes,
 * compiled to a shared object. */
#ifndef HARNESS_LOAD_EXPRESSIONS_H
#define HARNESS_LOAD_EXPRESSIONS_H

#include "harness/load/compiler.h"
#include "harness/load/keys.h"
#include "harness/problem/op.h"
#include "variants/hosted.h"

bool expressions_are_among(const settings *keys);

typedef struct {
    const op *op;
    const settings *keys;
    const char *macros;    /* the kernel's, as lines of #define */
    const char *arguments; /* for a device; otherwise NULL */
    bool is_column_major;
} expression_texts;

bool expressions_build(const compiler *cc, const expression_texts *texts, const char *object,
                       failure *why);

/* The expressions as a worker loads them. If none are loaded, every problem is accepted. */
typedef struct {
    /* Returns how many arguments there are, or -1 if requires= does not hold. */
    int (*evaluate)(const double *numbers, size_t *grid, size_t *block, double _Complex *arguments);
    const char *requirement;
} expressions;

bool expressions_load(const char *object, expressions *self, failure *why);

/* Fails if the problem is not one that the kernel takes. */
bool expressions_evaluate(const expressions *self, const problem *of, hosted_launch *launch,
                          failure *why);

#endif
