/* A rate that the machine cannot reach is no rate of a kernel that does the work. */
#ifndef HARNESS_MEASURE_PEAK_H
#define HARNESS_MEASURE_PEAK_H

#include "harness/measure/measurement.h"

/* Makes a user's timed kernel wrong if it is far past the peak. The report gets any ceilings that
 * this has to measure. */
void peak_check(measurement *own, report *into);

#endif
