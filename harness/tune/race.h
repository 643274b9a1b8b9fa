/* The final race of a tuning. Its times are fresh, so that a winner's gain is not the luck of the
 * search. */
#ifndef HARNESS_TUNE_RACE_H
#define HARNESS_TUNE_RACE_H

#include "harness/run/measure.h"

#define RACE_SECONDS 4.0 /* a race's time besides its turns, mostly to search for caveats */
enum { FINALISTS = 4 };

typedef struct {
    const candidate *defaults;
    const candidate *finalists[FINALISTS]; /* the fastest first */
    size_t count;
} race;

/* Times the finalists against the defaults, aiming to end by `in->deadline`. Adds the results to
 * the report, and the outcome to `entry`. Returns false if another race is needed: all the
 * finalists were ruled out, or the defaults failed, in which case a finalist takes their place. */
bool race_run(race *self, run_state *state, const problem_run *in, report_tuning *entry);

#endif
