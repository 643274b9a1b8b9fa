/* Whether one result is faster than another that was measured at another time. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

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
    double ratio = later->result->probe_gflops_high / baseline->result->probe_gflops_high;
    bool telling =
        same_hardware(baseline, later) && !later->result->device &&
        text_equal(or_empty(baseline->report->machine.isa), or_empty(later->report->machine.isa));
    return telling && isnormal(ratio) ? ratio : NAN;
}

typedef struct {
    double least, most;
} range;

/* Where the time of an undisturbed call lies. Disturbances only ever add time, so the fastest
 * samples repeat from run to run far better than the median does. */
static range undisturbed_seconds(const result *self)
{
    double median = self->seconds.value, mean = 0;
    series samples = {0};
    for (size_t i = 0; i < self->sample_count; i++) {
        series_add(&samples, (sample){.value = self->samples[i]});
        mean += self->samples[i] / (double)self->sample_count;
    }
    /* The samples give only the shape, so that the stated median always has the last word. */
    double scale = median / series_quantile(&samples, 0.5);
    range time = {self->seconds.low > 0 ? self->seconds.low : median / WITHOUT_INTERVAL,
                  self->seconds.high > 0 ? self->seconds.high : median * WITHOUT_INTERVAL};
    time.least = fmin(time.least, scale * series_quantile(&samples, 0));
    if (samples.count >= SAMPLES_FOR_A_DECILE)
        time.most = fmin(time.most, scale * series_quantile(&samples, 0.1));
    free(samples.items);

    /* On a crowded core no long call gets through whole. What remains without the waits is still
     * too much, as each of them also cost the call its caches. */
    if (self->preempted > 0.05 && self->preempted < 1) {
        double running = scale * mean * (1 - self->preempted);
        time.least = fmin(time.least, running / (1 + self->preempted / 2));
        time.most = fmin(time.most, running);
    }
    return time;
}

/* The interval holds the ratio of the medians and that of undisturbed calls, and since a kernel may
 * follow the probe or not, the latter both as measured and with the machine's drift taken out. */
static estimate speedup_of(const result *old, const result *now, double probe)
{
    range before = undisturbed_seconds(old), after = undisturbed_seconds(now);
    double value = old->seconds.value / now->seconds.value;
    double low = before.least / after.most / fmax(probe, 1);
    double high = before.most / after.least / fmin(probe, 1);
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
    row->speedup = speedup_of(old, now, row->probe);
    row->verdict = verdict_of_speed(row->speedup);
    row->too_slow = row->speedup.high < 1 / (1 + fail_slower);
}
