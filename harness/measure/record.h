/* Writes what became of a measurement into the report. */
#ifndef HARNESS_MEASURE_RECORD_H
#define HARNESS_MEASURE_RECORD_H

#include "harness/measure/measurement.h"

/* `baseline` may be NULL. A measurement that was interrupted, or that is optional and unavailable,
 * leaves no result. Returns the result, or NULL. */
result *record(report *into, const measurement *own, const measurement *baseline);

/* Sets a timed result's gain over the variant that it builds on, and its scaling over itself on one
 * thread, if those measurements are among `all`. */
void record_kin(result *row, const measurement *own, const measurement *all, size_t count);

#endif
