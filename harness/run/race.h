/* Timing a problem's entrants against each other.
 *
 * A shared machine's speed wanders by a factor of two, so they take short turns in a random order
 * and only turns of the same round are compared. A process also keeps its luck with physical
 * memory for life, so all are launched afresh several times. */
#ifndef HARNESS_RUN_RACE_H
#define HARNESS_RUN_RACE_H

#include "harness/run/entrant.h"

/* Times those that are not finished, which must have been verified. `done` is the share of the heat
 * that lies behind. */
void race(const heat *in, entrant *entrants, size_t count, double done);

/* What the speed-up of `own` is against; NULL if there is nothing. It may have failed. */
const entrant *race_baseline(const heat *in, const entrant *entrants, size_t count,
                             const entrant *own);

#endif
