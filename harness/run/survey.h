/* Describes and measures the machine for a report, and rates results against it. */
#ifndef HARNESS_RUN_SURVEY_H
#define HARNESS_RUN_SURVEY_H

#include "harness/run/plan.h"

void survey_describe(const plan *in, report_machine *machine);
char *survey_host_name(void);

/* Measures the ceilings at so many threads, unless the report has them. NULL if that fails. */
const report_ceiling *survey_ceilings(const plan *in, report *into, int threads);
/* Measures them again, and keeps the best of each. */
void survey_raise_ceilings(const plan *in, report *into, int threads);

/* The same for one device, or with -1 for the default one. NULL if it is not there. */
const report_device *survey_device(const plan *in, report *into, const tb_device_api *api,
                                   int index);

/* What a worker says of a device, with its ceilings if `measure` is set. */
reply survey_ask_device(const plan *in, const tb_device_api *api, int index, bool measure);

void survey_rate_on_device(result *row, const report_device *device);

/* Gives every timed result on the host its efficiency and bound. One that passes a ceiling shows
 * that the machine was slow when that was measured, so it is measured again. */
void survey_rate(const plan *in, report *into, size_t first_new);

#endif
