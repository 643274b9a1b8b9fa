/* Optimal partitioning (Jackson et al., 2005): the levels with the least squared error, where each
 * further level costs a penalty. */
#include "harness/report/history/change_points.h"

#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/report/statistics.h"

/* In standard deviations. */
static const double OUTLYING = 3.5;
/* In variances: a step that fits worse than the best by this much is ruled out. */
static const double RULED_OUT = 6;

/* Estimates the noise from the differences between neighbours, since a step changes only one of
 * those. Differences far above their median are left out. */
static double noise_of(const double *values, size_t count)
{
    series steps = {0};
    for (size_t i = 1; i < count; i++)
        series_add(&steps, (sample){.value = fabs(values[i] - values[i - 1]) / M_SQRT2});
    double limit = OUTLYING * series_quantile(&steps, 0.5) / 0.6745, squares = 0, kept = 0;
    for (size_t i = 0; i < steps.count; i++)
        if (steps.items[i].value <= limit) {
            squares += steps.items[i].value * steps.items[i].value;
            kept++;
        }
    free(steps.items);
    return sqrt(squares / kept);
}

/* The cost of a further level, in variances. It is higher for a long series, which has more places
 * for a chance step, and for a very short one, whose noise is poorly known. Pure noise then shows a
 * step in about one series in a hundred. */
static double penalty_for(size_t count)
{
    return (2 * log((double)count) + 4.5) * (1 + 14 / (double)count);
}

static bool is_spike(const double *values, size_t count, size_t at, double noise)
{
    if (at == 0 || at + 1 == count)
        return false;
    double rise = values[at] - values[at - 1], fall = values[at] - values[at + 1];
    return rise * fall > 0 &&
           fmin(fabs(rise), fabs(fall)) > fmax(OUTLYING * noise, fabs(rise - fall));
}

/* The values that are no spikes, as running sums. */
typedef struct {
    size_t count, *places;
    double *sums, *squares;
} running_sums;

static running_sums sums_of(const double *values, size_t count, double noise)
{
    running_sums self = {0, allocate(count, sizeof(size_t)), allocate(count + 1, sizeof(double)),
                         allocate(count + 1, sizeof(double))};
    for (size_t i = 0; i < count; i++)
        if (!is_spike(values, count, i, noise)) {
            self.sums[self.count + 1] = self.sums[self.count] + values[i];
            self.squares[self.count + 1] = self.squares[self.count] + values[i] * values[i];
            self.places[self.count++] = i;
        }
    return self;
}

static double level_of(const running_sums *self, size_t start, size_t end)
{
    return (self->sums[end] - self->sums[start]) / (double)(end - start);
}

static double error_of(const running_sums *self, size_t start, size_t end)
{
    return self->squares[end] - self->squares[start] -
           level_of(self, start, end) * (self->sums[end] - self->sums[start]);
}

/* For the start of each level of the best partition, where that level ends. */
static size_t *partition(const running_sums *self, double penalty)
{
    size_t *ends = allocate(self->count + 1, sizeof *ends);
    double *costs = allocate(self->count + 1, sizeof *costs); /* of the values from here on */
    for (size_t start = self->count; start-- > 0;) {
        costs[start] = INFINITY;
        for (size_t end = self->count; end > start; end--) {
            double cost = error_of(self, start, end) + penalty + costs[end];
            if (cost < costs[start]) {
                costs[start] = cost;
                ends[start] = end;
            }
        }
    }
    free(costs);
    return ends;
}

static change_point step_at(const running_sums *self, size_t start, size_t step, size_t end,
                            double variance)
{
    change_point point = {.first = self->places[step],
                          .earliest = self->places[step - 1] + 1,
                          .latest = self->places[step],
                          .before = level_of(self, start, step),
                          .after = level_of(self, step, end),
                          .is_confirmed = step + 1 < self->count};
    double best = error_of(self, start, step) + error_of(self, step, end);
    for (size_t other = start + 1; other < end; other++)
        if (error_of(self, start, other) + error_of(self, other, end) <
            best + RULED_OUT * variance) {
            point.earliest =
                self->places[other] < point.earliest ? self->places[other] : point.earliest;
            point.latest = self->places[other] > point.latest ? self->places[other] : point.latest;
        }
    return point;
}

change_point_list change_points_of(const double *values, size_t count, double least_noise,
                                   double least_step)
{
    change_point_list found = {.noise = NAN};
    if (count < FEWEST_POINTS)
        return found;
    found.noise = fmax(noise_of(values, count), least_noise);
    double variance = found.noise * found.noise;
    running_sums sums = sums_of(values, count, found.noise);
    size_t *ends = partition(&sums, penalty_for(count) * variance);
    for (size_t start = 0, step = ends[0]; step < sums.count; start = step, step = ends[step]) {
        change_point point = step_at(&sums, start, step, ends[step], variance);
        if (fabs(point.after - point.before) >= least_step) {
            found.items = grow(found.items, found.count, sizeof *found.items);
            found.items[found.count++] = point;
        }
    }
    free(ends);
    free(sums.places);
    free(sums.sums);
    free(sums.squares);
    return found;
}
