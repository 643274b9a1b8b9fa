/* Timing a problem's candidates against each other.
 *
 * A shared machine's speed wanders by a factor of two, so they take short turns in a random order
 * and only turns of the same round are compared. A process also keeps its luck with physical
 * memory for life, so all are launched afresh several times. */
#ifndef HARNESS_MEASURE_TURNS_H
#define HARNESS_MEASURE_TURNS_H

#include "harness/measure/measurement.h"

/* Times those that are not finished, which must have been verified. `done` is the share of the run
 * that lies behind. */
void turns_take(const problem_run *in, measurement *measurements, size_t count, double done);

/* What the speed-up of `own` is against; NULL if there is nothing. It may have failed. */
const measurement *turns_baseline(const problem_run *in, const measurement *measurements,
                                  size_t count, const measurement *own);

#endif
