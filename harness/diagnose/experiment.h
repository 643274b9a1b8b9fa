/* Tries a failed measurement again in a new worker, with something changed. */
#ifndef HARNESS_DIAGNOSE_EXPERIMENT_H
#define HARNESS_DIAGNOSE_EXPERIMENT_H

#include "harness/measure/measurement.h"

typedef struct {
    const problem_run *run;
    candidate who;
    conditions conditions;
    const char *problem;
    const char *told; /* what the kernel is told of instead, or NULL */
    bool has_large_stacks;
    bool in_full;             /* the repeated calls too, and not verification alone */
    const text_list *history; /* the problems that its worker is to check first, or NULL */
} experiment;

typedef struct {
    bool passed, failed; /* neither, if it declined, failed too early or was cut short */
    result_status status;
    failure reason;
    clues clues;
} outcome;

/* With nothing changed yet, and no history. */
experiment experiment_on(const measurement *failed);
outcome experiment_run(const experiment *self);

static inline bool experiment_passes(const experiment *self)
{
    return experiment_run(self).passed;
}

outcome outcome_of(const measurement *own);

/* Whether both are the same failure, in the same trial and to the digit. */
bool outcomes_fail_alike(const outcome *a, const outcome *b);

#endif
