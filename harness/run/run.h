/* Carries out a plan. */
#ifndef HARNESS_RUN_RUN_H
#define HARNESS_RUN_RUN_H

#include "harness/plan/plan.h"
#include "harness/run/measure.h"

typedef struct run_observer {
    void *context;
    void (*on_progress)(void *context, double share, const char *doing);
    void (*on_results)(void *context); /* the report has grown */
    variant_watcher watcher;
    /* Optional: takes the place of timing the job's candidates. */
    void (*run_problem)(const struct run_observer *self, run_state *state, const job *of,
                        const problem_run *in);
} run_observer;

/* Sets run.complete unless the run is cut short. A fault of the machine stops the run and fails it.
 * If --dump cannot be written, the run goes on and fails at the end. */
bool run_plan(plan *of, const run_observer *observer, report *into, failure *why);

#endif
