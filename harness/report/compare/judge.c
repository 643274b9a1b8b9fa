/* Whether one result is faster than another that was measured at another time. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/report/compare/steps.h"
#include "harness/report/statistics.h"

/* A row is "same" when its whole interval lies this close to 1. */
static const double SAME_WITHIN = 1.05;
/* An allowance for what neither run can measure: where the system put its memory. */
static const double UNSEEN = 1.01;
/* The uncertainty that is assumed for a time with too few samples to have an interval. */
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

bool same_machine(const report *a, const report *b)
{
    return strcmp(or_empty(a->machine.cpu), or_empty(b->machine.cpu)) == 0 &&
           strcmp(or_empty(a->machine.host), or_empty(b->machine.host)) == 0 &&
           a->machine.cores == b->machine.cores;
}

/* Whether the probes can show a change in the machine's speed. They can only for the same CPU and
 * instruction set, and never for a result on a device. */
static bool probes_tell(const comparison_row *row)
{
    const report_machine *a = &row->baseline.report->machine, *b = &row->later.report->machine;
    return strcmp(or_empty(a->cpu), or_empty(b->cpu)) == 0 &&
           text_equal(or_empty(a->isa), or_empty(b->isa)) && !row->baseline.result->device &&
           !row->later.result->device;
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

/* Bounds on the time of a call that nothing disturbed. Disturbances only ever add time, so the
 * fastest samples repeat from run to run far better than the median does. */
static range undisturbed_seconds(const result *self)
{
    estimate median = self->seconds;
    sample_summary samples = summarise(self);
    range time = {median.low > 0 ? median.low : median.value / WITHOUT_INTERVAL,
                  median.high > 0 ? median.high : median.value * WITHOUT_INTERVAL};
    time.least = fmin(time.least, samples.fastest);
    if (self->sample_count >= SAMPLES_FOR_A_DECILE)
        time.most = fmin(time.most, samples.decile);

    /* On a busy core, every long call is preempted. The time without the waits is still too long,
     * since each preemption also evicts the call's data from the caches. */
    if (self->preempted > 0.05 && self->preempted < 1) {
        double running = samples.mean * (1 - self->preempted);
        time.least = fmin(time.least, running / (1 + self->preempted / 2));
        time.most = fmin(time.most, running);
    }
    return time;
}

static void widen(range *drift, double ratio)
{
    if (isnormal(ratio))
        *drift = (range){fmin(drift->least, ratio), fmax(drift->most, ratio)};
}

/* Other work on the same physical core slows every call of a kernel, but only some of the far
 * shorter probes. So the probes' 10th and 90th percentiles count as well as their medians. */
static void widen_by_probe(range *drift, estimate old, estimate now)
{
    widen(drift, now.low / old.low);
    widen(drift, now.value / old.value);
    widen(drift, now.high / old.high);
}

/* The range of factors by which the machine's speed may have changed. It always includes 1, since a
 * kernel may be unaffected by what the probes measure. */
static range drift_in(const comparison_row *row)
{
    const result *old = row->baseline.result, *now = row->later.result;
    range drift = {1, 1};
    widen_by_probe(&drift, old->probe_gflops, now->probe_gflops);
    widen_by_probe(&drift, old->probe_gbps, now->probe_gbps);

    /* Other cores share L3 and memory, and the probes use neither. So compare their ceilings. */
    const char *bound = or_empty(old->bound);
    if (strcmp(bound, "l3") == 0 || strcmp(bound, "dram") == 0)
        widen(&drift, machine_ceiling(&row->later.report->machine, old->threads, bound) /
                          machine_ceiling(&row->baseline.report->machine, old->threads, bound));
    return drift;
}

static bool versions_differ(const result *old, const result *now)
{
    char *before = result_version(old), *after = result_version(now);
    bool differ = before && after && strcmp(before, after) != 0;
    free(before);
    free(after);
    return differ;
}

/* The interval contains the ratio of the medians, and the ratio of undisturbed calls for any drift
 * in the range. */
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
    row->speedup = (estimate){NAN, NAN, NAN};
    row->probe = row->traffic_probe = NAN;
    if (!result_is_timed(old) || !result_is_timed(now)) {
        row->verdict = verdict_of_status(old, now);
        return;
    }
    range drift = {1, 1};
    if (probes_tell(row)) {
        row->probe = now->probe_gflops.value / old->probe_gflops.value;
        row->traffic_probe = now->probe_gbps.value / old->probe_gbps.value;
        drift = drift_in(row);
    }
    row->speedup = speedup_of(old, now, drift);
    row->verdict = verdict_of_speed(row->speedup);
    row->versions_differ = versions_differ(old, now);
    row->too_slow = row->speedup.high < 1 / (1 + fail_slower);
    row->may_be_too_slow =
        !row->too_slow && row->speedup.low < 1 / (1 + fail_slower) && row->speedup.value != 1;
}
