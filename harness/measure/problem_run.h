/* One problem of a job, as it is being run. */
#ifndef HARNESS_MEASURE_PROBLEM_RUN_H
#define HARNESS_MEASURE_PROBLEM_RUN_H

#include "harness/measure/method.h"

/* What has gone wrong in a run through no variant's fault. */
typedef struct {
    failure trouble; /* the run goes on */
    failure fault;   /* the run must end */
} mishaps;

/* Is told the variant's name before each request to its worker. */
typedef struct {
    void (*on_variant)(void *context, const char *name);
    void *context;
} variant_watcher;

typedef struct {
    const method *method;
    problem problem;
    const char *name; /* from a shapes file, or NULL */
    model_part part;
    size_t number; /* among all the command's problems */
    bool is_aside; /* it gets no result: nothing is dumped, and what a kernel prints is dropped */
    const problem *task; /* the graded problem, while a submission is on edge cases; or NULL */
    mishaps *mishaps;
    double deadline; /* when sampling to a precision must stop, by clock_now() */

    /* Is called now and then with the share of this problem that is done. */
    void (*on_progress)(void *listener, double share);
    void *listener;
    const variant_watcher *watcher; /* or NULL */
} problem_run;

/* `text` must be a valid problem's text; anything else aborts. */
void problem_run_set_problem(problem_run *self, const char *text);

/* A run on the side, for an experiment or a search. Its problem is the caller's to free. */
problem_run problem_run_aside(const problem_run *of, const char *text);

/* Whether the run has been interrupted, or has met a fault of the machine's. */
bool run_is_cut_short(const mishaps *so_far);

#endif
