#include "harness/measure/turns.h"

#include <math.h>

#include "harness/machine/clock.h"
#include "harness/measure/launch.h"
#include "harness/worker/timing.h"

#define WORKER_BYTES 64e6 /* besides its operands */

enum { LAUNCHES_AT_FIRST_LOOK = 8 };

/* A measurement that was quicker on repeated inputs loses its times, and gets new inputs for every
 * call from now on. Returns whether there was one. */
static bool switch_to_fresh_data(group *self)
{
    bool any = false;
    for (schedule *each = self->schedules; each < self->schedules + self->count; each++) {
        measurement *own = each->measurement;
        if (own->clues.needs_fresh_data && !own->conditions.on_fresh_data) {
            measurement_forget_times(own);
            any = own->conditions.on_fresh_data = true;
        }
    }
    return any;
}

/* ---- Sampling on to a precision ---- */

/* Whether the interval of its speed-up is narrow enough, or without a baseline that of its time. */
static bool is_precise(const group *self, const schedule *own)
{
    const measurement *timed = own->measurement, *baseline = own->baseline;
    bool is_compared = baseline && baseline != timed && baseline->status == STATUS_OK;
    estimate found = is_compared ? series_ratio(&baseline->seconds, &timed->seconds)
                                 : series_median(&timed->seconds);
    return fmax(found.high / found.value, found.value / found.low) <=
           1 + self->run->method->precision;
}

static bool serves_as_baseline(const group *self, const measurement *own, bool only_of_imprecise)
{
    for (const schedule *each = self->schedules; each < self->schedules + self->count; each++)
        if (each->baseline == own && each->measurement != own &&
            each->measurement->status == STATUS_OK &&
            !(only_of_imprecise && each->measurement->is_precise))
            return true;
    return false;
}

/* Raises the total of launches to `launches` for the measurements that are not precise enough yet,
 * and for their baselines. Returns whether there are any. */
static bool plan_refining(group *self, size_t launches, bool may_stop)
{
    for (schedule *each = self->schedules; each < self->schedules + self->count; each++)
        each->measurement->is_precise =
            may_stop &&
            (serves_as_baseline(self, each->measurement, false) || is_precise(self, each));
    bool any = false;
    for (schedule *each = self->schedules; each < self->schedules + self->count; each++) {
        measurement *own = each->measurement;
        own->is_precise &= !serves_as_baseline(self, own, true);
        each->launches = own->status == STATUS_OK && !own->is_precise ? launches : 0;
        any |= each->launches > 0;
    }
    return any;
}

/* An interval that is checked again and again will at some point be narrow by luck. So the first
 * check waits for several launches, and each later one for 50% more. */
static void refine(group *self)
{
    size_t launch = self->launches;
    self->is_refining = true;
    for (size_t until = launch + 1; group_goes_on(self); until = launch + launch / 2) {
        until = until < LAUNCHES_AT_FIRST_LOOK ? LAUNCHES_AT_FIRST_LOOK : until;
        if (!plan_refining(self, until, launch >= LAUNCHES_AT_FIRST_LOOK))
            break;
        size_t before = launch;
        for (; launch < until && group_goes_on(self) &&
               clock_now() + self->launch_seconds < self->deadline;
             self->launch++)
            launch_run(self, launch++);
        if (launch == before)
            break;
    }
    self->is_refining = false;
}

/* ---- Groups ---- */

static void run_group(group *self)
{
    self->launches = self->shifts = 1;
    for (size_t launch = 0; launch < self->launches && group_goes_on(self); self->launch++) {
        launch_run(self, launch);
        launch = switch_to_fresh_data(self) ? 0 : launch + 1;
    }
    if (self->run->method->precision > 0)
        refine(self);
    for (size_t i = 0; i < self->count && group_goes_on(self); i++)
        self->schedules[i].measurement->finished = true;
}

const measurement *turns_baseline(const problem_run *in, const measurement *measurements,
                                  size_t count, const measurement *own)
{
    const measurement *first = measurements, *end = measurements + count;
    while (first < end &&
           (in->method->baseline ? strcmp(first->who->variant->name, in->method->baseline) != 0
                                 : first->status >= STATUS_UNSUPPORTED))
        first++;
    if (first == end)
        return NULL;

    /* Among the baseline's candidates with its first parameters, takes the one on the same threads
     * as `own`, or else the one on the fewest. */
    const measurement *chosen = first;
    for (const measurement *each = first; each < end; each++) {
        if (strcmp(each->who->variant->name, first->who->variant->name) != 0 ||
            strcmp(each->who->params, first->who->params) != 0)
            break;
        if (each->who->threads == own->who->threads)
            return each;
        chosen = each->who->threads < chosen->who->threads ? each : chosen;
    }
    return chosen;
}

/* A variant may well keep a copy of its operands, packed or transposed. */
static double bytes_needed(const problem_run *in, const measurement *own)
{
    size_t copies = timing_copies(&in->problem, (size_t)own->packed_bytes, &in->method->machine,
                                  own->who->threads, own->who->cold);
    double footprint = operands_footprint(&in->problem);
    return (footprint + own->packed_bytes) * (double)copies + footprint + WORKER_BYTES;
}

static bool join(group *self, measurement *own, double *bytes)
{
    for (size_t i = 0; i < self->count; i++)
        if (self->schedules[i].measurement == own)
            return true;
    double more = bytes_needed(self->run, own);
    size_t most = self->run->method->is_grading ? MOST_LIVE_IN_GRADING : MOST_LIVE;
    if (self->count == most || (self->count > 0 && *bytes + more > self->run->method->memory))
        return false;
    *bytes += more;
    self->schedules[self->count++] = (schedule){.measurement = own};
    return true;
}

/* Takes measurements from `next` on for as long as they fit, each with its baseline. */
static size_t form_group(group *self, measurement *measurements, size_t count, size_t next)
{
    double bytes = 0;
    for (self->count = 0; next < count; next++) {
        measurement *own = &measurements[next];
        if (own->finished)
            continue;
        size_t before = self->count;
        if (!join(self, own, &bytes))
            break;
        const measurement *baseline = turns_baseline(self->run, measurements, count, own);
        bool is_paired = !baseline || baseline->status != STATUS_OK ||
                         join(self, &measurements[baseline - measurements], &bytes);
        if (!is_paired && before > 0) {
            self->count = before;
            break;
        }
    }
    return next;
}

void turns_take(const problem_run *in, measurement *measurements, size_t count, double done)
{
    group live = {
        .run = in, .random = random_stream(in->method->seed, in->number), .progress = done};
    for (size_t next = 0; next < count && !run_is_cut_short(in->mishaps);) {
        size_t first = next;
        next = form_group(&live, measurements, count, first);
        live.progress_of_group = (1 - done) * (double)(next - first) / (double)count;
        live.deadline = clock_now() + (in->deadline - clock_now()) * (double)(next - first) /
                                          (double)(count - first);
        for (schedule *each = live.schedules; each < live.schedules + live.count; each++)
            each->baseline = turns_baseline(in, measurements, count, each->measurement);
        if (live.count > 0)
            run_group(&live);
    }
}
