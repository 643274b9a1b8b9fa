/* Measures the machine's ceilings for a report, and rates results against them. */
#ifndef HARNESS_MEASURE_ROOFLINE_H
#define HARNESS_MEASURE_ROOFLINE_H

#include "harness/measure/method.h"

/* Measures the ceilings at so many threads, unless the report has them. NULL if that fails. */
const report_ceiling *roofline_ceilings(const method *how, report *into, int threads);
/* Measures them again, and keeps the best of each. */
void roofline_raise_ceilings(const method *how, report *into, int threads);

/* Like roofline_ceilings, for a device of one of the registry's APIs. An index of -1 means the
 * default device. NULL if there is no such device. */
const report_device *roofline_device(const method *how, report *into, size_t api, int index);
/* The same, for the device that a candidate runs on. */
const report_device *roofline_device_of(const method *how, report *into, const candidate *who);

/* What a worker says of a device, with its ceilings if `measure` is set. */
reply roofline_ask_device(const method *how, size_t api, int index, bool measure);

void roofline_rate_on_device(result *row, const report_device *device);

/* The efficiency beyond which a rated result gets a warning, on a CPU with these TB_CPU_ bits. */
double roofline_highest_credible(const result *row, unsigned extensions);

/* Gives every timed result on the host its efficiency and bound. If a result exceeds a ceiling, the
 * machine was slow when that ceiling was measured, so it is measured again. */
void roofline_rate(const method *how, report *into, size_t first_new);

#endif
