/* Common mistakes, each recognised by the change that makes a failing kernel pass. */
#ifndef HARNESS_DIAGNOSE_MISTAKES_H
#define HARNESS_DIAGNOSE_MISTAKES_H

#include "harness/diagnose/experiment.h"

/* Gives a phrase for the user, or NULL. `failing` is known to fail each time, as `seen` tells. */
typedef char *mistake_test(const experiment *failing, const outcome *seen);

/* In the order in which to try them; NULL past the last. */
mistake_test *mistake_at(size_t index);

/* This one asks the compiler, and so needs no failure that repeats. */
char *mistake_in_signature(const candidate *who, const problem_run *in);

#endif
