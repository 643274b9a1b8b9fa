/* Catches kernels that skip work: they seem to run faster than the machine can. */
#ifndef HARNESS_MEASURE_PEAK_H
#define HARNESS_MEASURE_PEAK_H

#include "harness/measure/measurement.h"

/* Marks a user's timed kernel as wrong if it is far past the peak. Any ceilings that this has to
 * measure are added to the report. */
void peak_check(measurement *own, report *into);

#endif
