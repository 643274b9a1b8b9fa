/* Times a problem's candidates against each other.
 *
 * A shared machine's speed can vary by a factor of two. So in each round the candidates take one
 * short turn each, in random order, and only turns of the same round are compared. A process's
 * speed also depends on the physical pages that it gets, so the rounds are spread over several
 * launches, each with new worker processes. */
#ifndef HARNESS_MEASURE_TURNS_H
#define HARNESS_MEASURE_TURNS_H

#include "harness/measure/measurement.h"

/* Times the unfinished measurements, which must have been verified. `done` is the share of this
 * problem's progress that has been reported already. */
void turns_take(const problem_run *in, measurement *measurements, size_t count, double done);

/* The measurement that the speed-up of `own` is against, or NULL. It may be one that has failed. */
const measurement *turns_baseline(const problem_run *in, const measurement *measurements,
                                  size_t count, const measurement *own);

#endif
