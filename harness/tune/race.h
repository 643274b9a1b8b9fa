/* The final race of a tuning. Its times are fresh, so that a winner's gain is not the luck of the
 * search. */
#ifndef HARNESS_TUNE_RACE_H
#define HARNESS_TUNE_RACE_H

#include "harness/run/measure.h"

#define RACE_SECONDS 4.0 /* that it takes besides its turns, mostly to search for caveats */
enum { FINALISTS = 4 };

typedef struct {
    const candidate *defaults;
    const candidate *finalists[FINALISTS]; /* the fastest first */
    size_t count;
} race;

/* Runs until `in->deadline` at most, adds its results to the report, and its outcome to `entry`.
 * Returns whether it is decided. It is not if all the finalists are ruled out, or if the defaults
 * fail; a finalist then takes their place. */
bool race_run(race *self, run_state *state, const problem_run *in, report_tuning *entry);

#endif
