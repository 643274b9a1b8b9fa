/* Medians and paired ratios, with 95% intervals. */
#ifndef HARNESS_REPORT_STATISTICS_H
#define HARNESS_REPORT_STATISTICS_H

#include "harness/report/report.h"

/* For an interval. Six is the fewest samples whose extremes hold the median 95 times in 100. */
enum { LEAST_SAMPLES = 6, LEAST_LAUNCHES = 3 };

/* A positive measurement. Those of one launch come from one process, and share its luck. */
typedef struct {
    double value;
    unsigned launch, round;
} sample;

/* In the order of their rounds. */
typedef struct {
    sample *items;
    size_t count;
} series;

void series_add(series *self, sample item);

/* The values in ascending order, for the caller to free. */
double *series_sorted(const series *self);

/* From 0 for the least to 1 for the greatest; NAN if there are none. */
double series_quantile(const series *self, double share);

/* The interval covers both the spread of the samples and that of the launches. It is NAN with
 * too few of either. */
estimate series_median(const series *self);

/* The median of a / b over pairs from the same round, or the nearest of the same launch. With
 * too few pairs it is the ratio of the medians, and has no interval. */
estimate series_ratio(const series *a, const series *b);

#endif
