/* The table of one problem's timed results. */
#ifndef HARNESS_REPORT_TIMINGS_H
#define HARNESS_REPORT_TIMINGS_H

#include "harness/report/groups.h"
#include "harness/report/page.h"

void table_of_timings(page *out, const group *problem);

/* The result among `problem` that the speed-up of `row` is measured against, or NULL. */
const result *baseline_among(const group *problem, const result *row);

/* Whether the row's speed-up is far from the ratio of the two median times. The speed-up is a
 * median over pairs of turns, so this happens only if most turns were disturbed. */
bool speedup_contradicts_times(const group *problem, const result *row);

#endif
