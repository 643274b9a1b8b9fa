/* Medians and paired ratios, with 95% intervals. */
#ifndef HARNESS_REPORT_STATISTICS_H
#define HARNESS_REPORT_STATISTICS_H

#include "harness/report/report.h"

/* The least that an interval needs. Six is the fewest samples whose range contains the true median
 * 95% of the time. */
enum { LEAST_SAMPLES = 6, LEAST_LAUNCHES = 3 };

/* A positive measurement. Samples of one launch come from one process, so they share its bias. */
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
