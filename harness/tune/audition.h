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
    caveats caveats; /* which the kernel is granted */
    int cpu;
    measurement pacer; /* has no worker until a candidate has passed */
    double pacer_speed, best_speed;
} audition;

/* `self` must stay where it is. */
void audition_open(audition *self, const problem_run *in, const caveats *known);
void audition_close(audition *self);

/* Its speed over that of the first candidate that passed, or 0 and why it has failed. One that is
 * the fastest so far has passed every trial but those for caveats. `who` must outlive the audition.
 */
double audition_hear(audition *self, const candidate *who, failure *why);

#endif
