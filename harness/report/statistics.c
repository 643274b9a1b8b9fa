#include "harness/report/statistics.h"

#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"

void series_add(series *self, sample item)
{
    self->items = grow(self->items, self->count, sizeof item);
    self->items[self->count++] = item;
}

static int ascending(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double *series_sorted(const series *self)
{
    double *values = allocate(self->count, sizeof *values);
    for (size_t i = 0; i < self->count; i++)
        values[i] = self->items[i].value;
    qsort(values, self->count, sizeof *values, ascending);
    return values;
}

double series_quantile(const series *self, double share)
{
    if (self->count == 0)
        return NAN;
    double *values = series_sorted(self), place = share * (double)(self->count - 1);
    double below = values[(size_t)floor(place)], above = values[(size_t)ceil(place)];
    free(values);
    return below + (above - below) * (place - floor(place));
}

/* The greatest rank r, from 0, for which the median lies below sample r at most 2.5% of the time.
 * How many samples lie below the median is binomial, whatever their distribution. */
static size_t confident_rank(size_t count)
{
    double n = (double)count, tail = 0;
    for (size_t rank = 0;; rank++) {
        double r = (double)rank;
        tail += exp(lgamma(n + 1) - lgamma(r + 1) - lgamma(n - r + 1) - n * M_LN2);
        if (tail > 0.025)
            return rank - 1;
    }
}

/* The 97.5th percentile of Student's t. */
static double student_t(size_t freedom)
{
    static const double table[] = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262};
    return freedom <= COUNT_OF(table) ? table[freedom - 1] : 1.96 + 2.7 / (double)freedom;
}

/* The 95% margin of the geometric mean of the launches' medians, as a factor. NAN with too few
 * launches. */
static double launch_factor(const series *self)
{
    double sum = 0, squares = 0, first = NAN;
    size_t launches = 0;
    for (size_t start = 0, end; start < self->count; start = end, launches++) {
        for (end = start;
             end < self->count && self->items[end].launch == self->items[start].launch;)
            end++;
        double median = series_quantile(&(series){self->items + start, end - start}, 0.5);
        first = launches == 0 ? median : first;
        sum += log(median / first);
        squares += pow(log(median / first), 2);
    }
    if (launches < LEAST_LAUNCHES)
        return NAN;
    double n = (double)launches, variance = fmax(squares - sum * sum / n, 0) / (n - 1);
    return exp(student_t(launches - 1) * sqrt(variance / n));
}

estimate series_median(const series *self)
{
    estimate median = {series_quantile(self, 0.5), NAN, NAN};
    double factor = launch_factor(self);
    if (self->count < LEAST_SAMPLES || isnan(factor))
        return median;

    double *values = series_sorted(self);
    size_t rank = confident_rank(self->count);
    median.low = fmin(values[rank], median.value / factor);
    median.high = fmax(values[self->count - 1 - rank], median.value * factor);
    free(values);
    return median;
}

/* Smaller is nearer; another launch is farther than any round. */
static double separation(const sample *a, const sample *b)
{
    return 1e12 * fabs((double)a->launch - b->launch) + fabs((double)a->round - b->round);
}

estimate series_ratio(const series *a, const series *b)
{
    /* Each sample of the shorter series is used once, so that the pairs are independent. */
    const series *few = a->count < b->count ? a : b, *many = few == a ? b : a;
    series ratios = {0};
    for (size_t i = 0, j = 0; i < few->count; i++) {
        sample own = few->items[i];
        while (j + 1 < many->count &&
               separation(&own, &many->items[j + 1]) <= separation(&own, &many->items[j]))
            j++;
        const sample *partner = &many->items[j];
        own.value = few == a ? own.value / partner->value : partner->value / own.value;
        if (partner->launch == own.launch)
            series_add(&ratios, own);
    }

    estimate ratio = series_median(&ratios);
    if (ratios.count < LEAST_SAMPLES)
        ratio.value = series_quantile(a, 0.5) / series_quantile(b, 0.5);
    free(ratios.items);
    return ratio;
}
