/* Whether one result is faster than another that was measured at another time. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/report/compare/steps.h"
#include "harness/report/statistics.h"

/* A row is "same" when its whole interval lies this close to 1. */
static const double SAME_WITHIN = 1.05;
/* What differs between two runs and shows in neither: where the system put their memory. */
static const double UNSEEN = 1.01;
/* The doubt about a time from too few calls to have an interval. */
static const double WITHOUT_INTERVAL = 1.1;
enum { SAMPLES_FOR_A_DECILE = 30 };

const char *verdict_name(row_verdict verdict)
{
    static const char *const names[VERDICT_COUNT] = {
        "faster", "slower",  "same",  "inconclusive", "passed",
        "broken", "failing", "fixed", "missing",      "new",
    };
    return names[verdict];
}

bool same_hardware(const entry *a, const entry *b)
{
    return strcmp(or_empty(a->report->machine.cpu), or_empty(b->report->machine.cpu)) == 0 &&
           strcmp(or_empty(a->result->device), or_empty(b->result->device)) == 0;
}

/* The probe's rate tells of a machine's mood only on one kind of CPU, and nothing of a device's. */
static double probe_ratio(const entry *baseline, const entry *later)
{
    double ratio = later->result->probe_gflops / baseline->result->probe_gflops;
    bool telling =
        same_hardware(baseline, later) && !later->result->device &&
        text_equal(or_empty(baseline->report->machine.isa), or_empty(later->report->machine.isa));
    return telling && isnormal(ratio) ? ratio : NAN;
}

typedef struct {
    double least, most;
} range;

/* A result's samples, scaled to its stated median so that they give only the shape. */
typedef struct {
    double fastest, decile, mean;
} sample_summary;

static sample_summary summarise(const result *self)
{
    size_t count = self->sample_count;
    if (count == 0)
        return (sample_summary){NAN, NAN, NAN};
    series samples = {0};
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        series_add(&samples, (sample){.value = self->samples[i]});
        sum += self->samples[i];
    }
    double *sorted = series_sorted(&samples);
    double scale = 2 * self->seconds.value / (sorted[(count - 1) / 2] + sorted[count / 2]);
    sample_summary summary = {scale * sorted[0], scale * sorted[count / 10],
                              scale * sum / (double)count};
    free(sorted);
    free(samples.items);
    return summary;
}

/* Where the time of an undisturbed call lies. Disturbances only ever add time, so the fastest
 * samples repeat from run to run far better than the median does. */
static range undisturbed_seconds(const result *self)
{
    estimate median = self->seconds;
    sample_summary samples = summarise(self);
    range time = {median.low > 0 ? median.low : median.value / WITHOUT_INTERVAL,
                  median.high > 0 ? median.high : median.value * WITHOUT_INTERVAL};
    time.least = fmin(time.least, samples.fastest);
    if (self->sample_count >= SAMPLES_FOR_A_DECILE)
        time.most = fmin(time.most, samples.decile);

    /* On a crowded core no long call gets through whole. What remains without the waits is still
     * too much, as each of them also cost the call its caches. */
    if (self->preempted > 0.05 && self->preempted < 1) {
        double running = samples.mean * (1 - self->preempted);
        time.least = fmin(time.least, running / (1 + self->preempted / 2));
        time.most = fmin(time.most, running);
    }
    return time;
}

/* By how much the machine's speed may have changed. A neighbour on the same physical core slows
 * every call of a kernel but only some of the far shorter probes, so each percentile counts. And a
 * kernel that waits for memory follows none of them, so 1 is always possible. */
static range drift_between(const result *old, const result *now)
{
    double ratios[] = {now->probe_gflops_low / old->probe_gflops_low,
                       now->probe_gflops / old->probe_gflops,
                       now->probe_gflops_high / old->probe_gflops_high};
    range drift = {1, 1};
    for (size_t i = 0; i < COUNT_OF(ratios); i++)
        if (isnormal(ratios[i]))
            drift = (range){fmin(drift.least, ratios[i]), fmax(drift.most, ratios[i])};
    return drift;
}

/* The interval holds the ratio of the medians, and that of undisturbed calls under any drift. */
static estimate speedup_of(const result *old, const result *now, range drift)
{
    range before = undisturbed_seconds(old), after = undisturbed_seconds(now);
    double value = old->seconds.value / now->seconds.value;
    double low = before.least / after.most / drift.most;
    double high = before.most / after.least / drift.least;
    return (estimate){value, fmin(low, value) / UNSEEN, fmax(high, value) * UNSEEN};
}

static row_verdict verdict_of_speed(estimate speedup)
{
    if (speedup.low > 1)
        return VERDICT_FASTER;
    if (speedup.high < 1)
        return VERDICT_SLOWER;
    bool close = speedup.low >= 1 / SAME_WITHIN && speedup.high <= SAME_WITHIN;
    /* Two medians that agree to the last digit are one measurement, however noisy. */
    return close || speedup.value == 1 ? VERDICT_SAME : VERDICT_INCONCLUSIVE;
}

static row_verdict verdict_of_status(const result *old, const result *now)
{
    bool failed = old && status_is_failure(old->status);
    if (!result_has_run(now))
        return VERDICT_MISSING;
    if (status_is_failure(now->status))
        return failed ? VERDICT_FAILING : VERDICT_BROKEN;
    if (!result_has_run(old))
        return VERDICT_NEW;
    return failed ? VERDICT_FIXED : VERDICT_PASSED;
}

void judge_row(comparison_row *row, double fail_slower)
{
    const result *old = row->baseline.result, *now = row->later.result;
    if (!result_is_timed(old) || !result_is_timed(now)) {
        row->verdict = verdict_of_status(old, now);
        row->speedup = (estimate){NAN, NAN, NAN};
        row->probe = NAN;
        return;
    }
    row->probe = probe_ratio(&row->baseline, &row->later);
    row->speedup =
        speedup_of(old, now, isnan(row->probe) ? (range){1, 1} : drift_between(old, now));
    row->verdict = verdict_of_speed(row->speedup);
    row->too_slow = row->speedup.high < 1 / (1 + fail_slower);
}
