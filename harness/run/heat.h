/* One problem of a job, as it is being run. */
#ifndef HARNESS_RUN_HEAT_H
#define HARNESS_RUN_HEAT_H

#include "harness/run/plan.h"

/* What has gone wrong in a run through no variant's fault. */
typedef struct {
    failure trouble; /* the run goes on */
    failure fault;   /* it cannot */
} mishaps;

typedef struct {
    const plan *plan;
    const job *job;
    problem problem;
    const char *name; /* from a shapes file, or NULL */
    size_t number;    /* among all the plan's problems */
    bool is_aside; /* it gets no result: nothing is dumped, and what a kernel prints is dropped */
    mishaps *mishaps;

    /* Hears now and then what share of this heat is done. */
    void (*on_progress)(void *listener, double share);
    void *listener;
} heat;

/* `text` must have been spelled from a problem. */
void heat_set_problem(heat *self, const char *text);

/* A heat on the side, for an experiment or a search. Its problem is the caller's to free. */
heat heat_aside(const heat *of, const char *text);

/* Whether the run has been interrupted, or has met a fault of the machine's. */
bool run_is_cut_short(const mishaps *so_far);

#endif
