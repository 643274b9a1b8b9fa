/* A quick, rough timing of one candidate after another.
 *
 * Each takes a few turns against a pacer: an earlier candidate whose worker stays alive. That
 * cancels the machine's drift. */
#ifndef HARNESS_TUNE_AUDITION_H
#define HARNESS_TUNE_AUDITION_H

#include "harness/measure/measurement.h"

typedef struct {
    method method; /* the run's, with a short timeout */
    problem_run run;
    caveats caveats; /* the kernel's known caveats, which every candidate is allowed */
    int cpu;
    measurement pacer; /* has no worker until a candidate has passed */
    double pacer_speed, best_speed;
} audition;

/* `self` must not be moved afterwards, since it points into itself. */
void audition_open(audition *self, const problem_run *in, const caveats *known);
void audition_close(audition *self);

/* Returns the candidate's speed relative to the first that passed, or 0 with the failure in `why`.
 * A new fastest candidate must pass every trial except those for caveats. `who` must outlive the
 * audition. */
double audition_hear(audition *self, const candidate *who, failure *why);

#endif
