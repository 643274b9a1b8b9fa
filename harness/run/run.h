/* Carries out a plan. */
#ifndef HARNESS_RUN_RUN_H
#define HARNESS_RUN_RUN_H

#include "harness/plan/plan.h"

typedef struct {
    void *context;
    void (*on_progress)(void *context, double share, const char *doing);
    void (*on_results)(void *context); /* the report has grown */
} run_observer;

/* Sets run.complete unless it is cut short. It fails at once through a fault of the machine's, and
 * at the end if --dump could not be written. */
bool run_plan(const plan *of, const run_observer *observer, report *into, failure *why);

#endif
