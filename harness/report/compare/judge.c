/* Whether one result is faster than another that was measured at another time. */
#include <math.h>
#include <string.h>

#include "harness/report/compare/steps.h"

/* A row is "same" when its whole interval lies this close to 1. */
static const double SAME_WITHIN = 1.05;
/* What differs between two runs and shows in neither: where memory lies, the clock's step. */
static const double UNSEEN = 0.02;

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

/* The logarithm of high / low, or 0 if either was not measured. */
static double reach(double low, double high)
{
    return low > 0 && high > low ? log(high) - log(low) : 0;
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

static estimate speedup_of(const result *old, const result *now, double probe)
{
    double value = old->seconds.value / now->seconds.value;
    double down = hypot(reach(old->seconds.low, old->seconds.value),
                        reach(now->seconds.value, now->seconds.high));
    double up = hypot(reach(old->seconds.value, old->seconds.high),
                      reach(now->seconds.low, now->seconds.value));
    double drift = isnan(probe) ? 0 : log(probe);
    return (estimate){value, value * exp(-hypot(down, UNSEEN) - fmax(drift, 0)),
                      value * exp(hypot(up, UNSEEN) - fmin(drift, 0))};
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
