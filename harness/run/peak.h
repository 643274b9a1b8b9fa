/* A rate that the machine cannot reach is no rate of a kernel that does the work. */
#ifndef HARNESS_RUN_PEAK_H
#define HARNESS_RUN_PEAK_H

#include "harness/run/entrant.h"

/* Makes a user's timed kernel wrong if it is far past the peak. The report gets any ceilings that
 * this has to measure. */
void peak_check(entrant *own, report *into);

#endif
