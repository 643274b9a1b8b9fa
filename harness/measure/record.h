/* Writes what became of a measurement into the report. */
#ifndef HARNESS_MEASURE_RECORD_H
#define HARNESS_MEASURE_RECORD_H

#include "harness/measure/measurement.h"

/* `baseline` may be NULL. An measurement that was interrupted, or that is optional and unavailable,
 * leaves no result. Returns the result, or NULL. */
result *record(report *into, const measurement *own, const measurement *baseline);

#endif
