/* The table of one problem's timed results. */
#ifndef HARNESS_REPORT_TIMINGS_H
#define HARNESS_REPORT_TIMINGS_H

#include "harness/report/groups.h"
#include "harness/report/page.h"

void table_of_timings(page *out, const group *problem);

/* What the speed-up of `row` is against, among its problem's results; or NULL. */
const result *baseline_among(const group *problem, const result *row);

/* Whether its speed-up is far from the ratio of the two times. Both are medians, the first of pairs
 * of turns, so that happens only where most turns were disturbed. */
bool speedup_contradicts_times(const group *problem, const result *row);

#endif
