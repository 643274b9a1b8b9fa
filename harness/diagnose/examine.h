/* Verifies a measurement, granting it the leeway of any caveats that it turns out to have. */
#ifndef HARNESS_DIAGNOSE_EXAMINE_H
#define HARNESS_DIAGNOSE_EXAMINE_H

#include "harness/measure/measurement.h"

/* `in_full` goes on to the rest of a check. It uses the measurement's worker or launches one, and
 * leaves it running unless it has failed. Returns whether it has found a caveat, and so has had to
 * start again in a new worker. */
bool examine(measurement *own, bool in_full);

/* Marks the measurement as wrong if it has a forbidden caveat, and has not failed otherwise. */
void convict_of_caveats(measurement *own);

#endif
