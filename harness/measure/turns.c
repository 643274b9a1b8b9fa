#include "harness/measure/turns.h"

#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/base/random.h"
#include "harness/machine/affinity.h"
#include "harness/machine/clock.h"
#include "harness/machine/signals.h"
#include "harness/worker/timing.h"

#define TURN_SECONDS 1e-3
#define WARM_UP_BELOW_SECONDS 0.05 /* a longer call warms the caches for itself */
#define PATIENCE 8                 /* a slow variant may take this many times --time */
#define VERIFYING_SHARE 0.4        /* of a group's time, for the progress line */
#define WORKER_BYTES 64e6          /* besides its operands */

#define MOST_TURNS 300
enum { MOST_LAUNCHES = 12, LAUNCHES_AT_FIRST_LOOK = 8 };
/* The most workers alive at once. Grading allows more, since its ranking compares every pair. */
enum { MOST_LIVE = 32, MOST_LIVE_IN_GRADING = 128 };

typedef struct {
    measurement *measurement;
    size_t launches, turns; /* `turns` is per launch */
    size_t shift;
    const measurement *baseline; /* or NULL */
} schedule;

/* The measurements whose workers are alive together. */
typedef struct {
    const problem_run *run;
    schedule schedules[MOST_LIVE_IN_GRADING];
    size_t count, launches;
    unsigned launch, round; /* not reset between groups */
    generator random;
    double progress, progress_of_group;
    size_t shifts; /* per launch: 1, or one for each device worker if they cannot share */

    /* For sampling on to a precision. */
    double deadline;
    double launch_seconds; /* what the last launch took, besides its rounds */
    double round_seconds;  /* what its rounds took */
    bool is_refining;
} group;

static bool goes_on(const group *self)
{
    return !run_is_cut_short(self->run->mishaps);
}

static double turn_seconds(const group *self)
{
    return fmax(TURN_SECONDS, self->run->method->seconds / MOST_TURNS);
}

static size_t calls_a_turn(const group *self, const measurement *of)
{
    if (of->conditions.on_fresh_data)
        return 1;
    return (size_t)fmax(1, round(turn_seconds(self) / of->call_seconds));
}

static double turns_in_all(const group *self, const measurement *of)
{
    /* Plans by the quicker calls, so that a slow spell of the machine costs no samples. */
    double call = fmin(of->call_seconds, series_quantile(&of->seconds, 0.1));
    double budget = self->run->method->seconds, turn = fmax(turn_seconds(self), call);
    bool needs_interval = self->run->method->is_gated || self->run->method->is_tuning;
    double affordable = needs_interval ? INFINITY : ceil(PATIENCE * budget / turn);
    return fmax(round(budget / turn), fmin(LEAST_SAMPLES, affordable));
}

/* Plans as many launches as can be started in about twice the time of the turns themselves. */
static void plan_launches(group *self, double launch_seconds)
{
    double affordable = 2 * self->run->method->seconds * (double)self->count / launch_seconds;
    double launches = fmin(fmax(floor(affordable), LEAST_LAUNCHES), MOST_LAUNCHES);
    for (schedule *each = self->schedules; each < self->schedules + self->count; each++) {
        double turns = turns_in_all(self, each->measurement);
        each->launches = (size_t)fmax(1, fmin(launches, floor(turns / 2)));
        if (each->launches > self->launches)
            self->launches = each->launches;
    }
}

/* Plans each measurement's turns in this launch, and returns the number of rounds. */
static size_t plan_turns(group *self)
{
    size_t rounds = 0;
    for (schedule *each = self->schedules; each < self->schedules + self->count; each++) {
        double turns = ceil(turns_in_all(self, each->measurement) / (double)each->launches);
        each->turns = each->measurement->worker ? (size_t)turns : 0;
        rounds = each->turns > rounds ? each->turns : rounds;
    }
    /* A measurement that is due in most rounds takes part in all, so that its turns are paired. */
    for (schedule *each = self->schedules; each < self->schedules + self->count; each++)
        if (4 * each->turns > 3 * rounds)
            each->turns = rounds;
    return rounds;
}

/* Every live worker takes part in each round, and the rounds take a few times as long as
 * launching. */
static size_t plan_refining_turns(group *self)
{
    double round_seconds = 0;
    for (schedule *each = self->schedules; each < self->schedules + self->count; each++)
        round_seconds += each->measurement->worker
                             ? fmax(turn_seconds(self), each->measurement->call_seconds)
                             : 0;
    if (round_seconds == 0)
        return 0;
    size_t rounds =
        (size_t)fmin(fmax(3 * self->launch_seconds / round_seconds, LEAST_SAMPLES), MOST_TURNS);
    for (schedule *each = self->schedules; each < self->schedules + self->count; each++)
        each->turns = each->measurement->worker ? rounds : 0;
    return rounds;
}

static bool has_time(const group *self)
{
    return !self->is_refining || clock_now() < self->deadline;
}

/* Further digits are beyond the clock's precision, and would double the size of a report. */
static double to_six_digits(double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.6g", value);
    return strtod(text, NULL);
}

static void take_turn(const group *self, measurement *own, core_speed probe)
{
    size_t calls = calls_a_turn(self, own);
    size_t warm_up = own->call_seconds < WARM_UP_BELOW_SECONDS ? 1 + calls / 8 : 0;
    const reply *answer;
    int resumptions;
    do {
        resumptions = signals_resumptions();
        if (!measurement_take_turn(own, warm_up, calls, (double)calls * own->call_seconds, &answer))
            return;
    } while (resumptions != signals_resumptions()); /* again after Ctrl-Z */
    series_add(&own->seconds, (sample){to_six_digits(answer->seconds), self->launch, self->round});
    series_add(&own->probe_gflops, (sample){probe.gflops, self->launch, self->round});
    series_add(&own->probe_gbps, (sample){probe.gbps, self->launch, self->round});
    own->calls += (double)answer->calls;
    for (int kind = 0; kind < USED_KINDS; kind++)
        own->used.of[kind] += answer->used.of[kind];
}

static void shuffle(group *self)
{
    for (size_t i = self->count; i > 1; i--) {
        size_t j = random_below(&self->random, i);
        schedule moved = self->schedules[j];
        self->schedules[j] = self->schedules[i - 1];
        self->schedules[i - 1] = moved;
    }
}

static void advance(group *self, double share_of_group)
{
    self->progress +=
        self->is_refining ? 0 : share_of_group * self->progress_of_group / (double)self->shifts;
    self->run->on_progress(self->run->listener, fmin(self->progress, 1));
}

static void run_rounds(group *self)
{
    size_t rounds = self->is_refining ? plan_refining_turns(self) : plan_turns(self);
    for (size_t round = 0; round < rounds && goes_on(self) && (round == 0 || has_time(self));
         round++, self->round++) {
        core_speed probe = ceilings_probe();
        shuffle(self);
        for (schedule *each = self->schedules; each < self->schedules + self->count; each++) {
            /* A measurement with fewer turns than there are rounds has them evenly spaced. */
            bool is_due = (round * each->turns + rounds / 2) % rounds + each->turns >= rounds;
            if (is_due)
                take_turn(self, each->measurement, probe);
        }
        advance(self, (1 - VERIFYING_SHARE) / (double)(self->launches * rounds));
    }
}

/* ---- Launches ---- */

static bool uses_device(const measurement *own)
{
    return own->who->variant->traits.is_on_device;
}

/* With several shifts, each device worker gets its own, and the host's workers run in the first. */
static size_t shift_of(const group *self, const schedule *own)
{
    size_t before = 0;
    for (const schedule *each = self->schedules; each < own; each++)
        before += uses_device(each->measurement);
    return self->shifts > 1 && uses_device(own->measurement) ? before : 0;
}

static bool start_worker(const group *self, measurement *own, int near)
{
    bool ok = measurement_launch(own, near, true) && measurement_open(own) &&
              measurement_start(own, self->launch);
    if (!ok)
        measurement_dismiss(own);
    return ok;
}

/* Stops at a measurement that may have failed only because other workers held the device, and
 * returns it. Otherwise returns NULL. */
static measurement *start_workers(group *self, size_t launch, size_t shift, int near)
{
    bool is_device_taken = false;
    for (schedule *each = self->schedules; each < self->schedules + self->count; each++) {
        measurement *own = each->measurement;
        bool is_due = own->status == STATUS_OK && each->shift == shift &&
                      (launch == 0 || launch < each->launches);
        if (is_due && !start_worker(self, own, near) && is_device_taken &&
            measurement_may_be_crowded_out(own))
            return own;
        is_device_taken |= own->worker && uses_device(own);
        advance(self, launch == 0 ? VERIFYING_SHARE / (double)self->count : 0);
    }
    return NULL;
}

/* A GPU in exclusive-process mode takes one worker, and any GPU may lack the memory for all. If the
 * worker that failed can start alone, the device's workers run one at a time, in shifts, from now
 * on. */
static void try_alone(group *self, measurement *own, int near)
{
    size_t on_device = 0;
    for (schedule *each = self->schedules; each < self->schedules + self->count; each++) {
        measurement_dismiss(each->measurement);
        on_device += uses_device(each->measurement);
    }
    measurement_reprieve(own);
    if (!start_worker(self, own, near))
        return;
    measurement_dismiss(own);
    self->shifts = on_device;
    text_append(&own->warning,
                "%sit cannot share the device with the other variants, so they are timed one after "
                "another and their speed-ups are less precise",
                own->warning ? "; " : "");
}

static void finish_workers(group *self, size_t launch)
{
    for (schedule *each = self->schedules; each < self->schedules + self->count; each++) {
        measurement *own = each->measurement;
        if (own->worker)
            measurement_finish(own, launch == 0 && own->who->variant->file);
        measurement_dismiss(own);
    }
}

/* Returns false if a worker was crowded off the device, so that this shift has to begin again. */
static bool run_shift(group *self, size_t launch, size_t shift)
{
    /* The workers run near the CPU that the scheduler gave the parent, which is likely free. */
    int near = affinity_current_cpu();
    double start = clock_now();
    measurement *crowded_out = start_workers(self, launch, shift, near);
    if (crowded_out) {
        try_alone(self, crowded_out, near);
        return false;
    }
    if (launch == 0 && shift == 0)
        plan_launches(self, (clock_now() - start) * (double)self->shifts);

    /* The probe has to see the same core as the workers. */
    if (!self->run->method->in_process)
        affinity_pin(0, topology_place(&self->run->method->machine, 1, near).cpus[0]);
    double before_rounds = clock_now();
    run_rounds(self);
    self->round_seconds += clock_now() - before_rounds;
    affinity_restore();

    finish_workers(self, launch);
    return true;
}

/* The shifts number their rounds alike, so that their samples pair up. */
static void run_launch(group *self, size_t launch)
{
    unsigned first_round = self->round, end_round = first_round;
    double start = clock_now();
    self->round_seconds = 0;
    for (size_t shift = 0; shift < self->shifts;) {
        for (schedule *each = self->schedules; shift == 0 && each < self->schedules + self->count;
             each++)
            each->shift = shift_of(self, each);
        self->round = first_round;
        shift += run_shift(self, launch, shift);
        end_round = self->round > end_round ? self->round : end_round;
    }
    self->round = end_round;
    self->launch_seconds = clock_now() - start - self->round_seconds;
}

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
    for (size_t until = launch + 1; goes_on(self); until = launch + launch / 2) {
        until = until < LAUNCHES_AT_FIRST_LOOK ? LAUNCHES_AT_FIRST_LOOK : until;
        if (!plan_refining(self, until, launch >= LAUNCHES_AT_FIRST_LOOK))
            break;
        size_t before = launch;
        for (;
             launch < until && goes_on(self) && clock_now() + self->launch_seconds < self->deadline;
             self->launch++)
            run_launch(self, launch++);
        if (launch == before)
            break;
    }
    self->is_refining = false;
}

/* ---- Groups ---- */

static void run_group(group *self)
{
    self->launches = self->shifts = 1;
    for (size_t launch = 0; launch < self->launches && goes_on(self); self->launch++) {
        run_launch(self, launch);
        launch = switch_to_fresh_data(self) ? 0 : launch + 1;
    }
    if (self->run->method->precision > 0)
        refine(self);
    for (size_t i = 0; i < self->count && goes_on(self); i++)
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
