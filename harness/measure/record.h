/* Writes what became of a measurement into the report. */
#ifndef HARNESS_MEASURE_RECORD_H
#define HARNESS_MEASURE_RECORD_H

#include "harness/measure/measurement.h"

/* `baseline` may be NULL. An measurement that was interrupted, or that is optional and unavailable,
 * leaves no result. Returns the result, or NULL. */
result *record(report *into, const measurement *own, const measurement *baseline);

/* Gives a timed result its gain and its scaling, where `all` has what those are against. */
void record_kin(result *row, const measurement *own, const measurement *all, size_t count);

#endif
