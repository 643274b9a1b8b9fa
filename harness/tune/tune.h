/* tbench tune: a search for each variant and thread count, and then a fresh race of the finalists
 * and the defaults, so that the winner's gain is not the luck of the search. */
#ifndef HARNESS_TUNE_TUNE_H
#define HARNESS_TUNE_TUNE_H

#include "harness/run/run.h"

/* Refuses a job that has nothing to tune, or a value that a parameter cannot have. */
bool tune_check_job(const job *of, const sweeps *shared, failure *why);

/* For run_observer. It shares the problem's time among the job's candidates. */
void tune_problem(const run_observer *observer, run_state *state, const job *of,
                  const problem_run *in);

#endif
