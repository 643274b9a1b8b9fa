#include "harness/measure/launch.h"

#include <math.h>
#include <stdlib.h>

#include "harness/machine/affinity.h"
#include "harness/machine/clock.h"
#include "harness/machine/signals.h"
#include "harness/worker/timing.h"

#define TURN_SECONDS 1e-3
#define PATIENCE 8          /* a slow variant may take this many times --time */
#define VERIFYING_SHARE 0.4 /* of a group's time, for the progress line */
#define MOST_TURNS 300
#define MOST_LAUNCHES 12

/* ---- Rounds ---- */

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
    size_t warm_up = timing_warm_up_calls(&self->run->problem, &self->run->method->machine,
                                          own->who->threads, calls, own->call_seconds);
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
    for (size_t round = 0; round < rounds && group_goes_on(self) && (round == 0 || has_time(self));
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

/* ---- Starting and ending the workers ---- */

static bool uses_device(const measurement *own)
{
    return own->who->variant->traits.is_on_device;
}

/* With several shifts, each device worker gets its own, and the host's workers run in the first. */
static void assign_shifts(group *self)
{
    size_t next = 0;
    for (schedule *each = self->schedules; each < self->schedules + self->count; each++)
        each->shift = self->shifts > 1 && uses_device(each->measurement) ? next++ : 0;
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

/* Returns false if a worker was crowded off the device, so that this shift has to begin again.
 * Adds the time of its rounds to *round_seconds. */
static bool run_shift(group *self, size_t launch, size_t shift, double *round_seconds)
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
    *round_seconds += clock_now() - before_rounds;
    affinity_restore();

    finish_workers(self, launch);
    return true;
}

/* The shifts number their rounds alike, so that their samples pair up. */
void launch_run(group *self, size_t launch)
{
    unsigned first_round = self->round, end_round = first_round;
    double start = clock_now(), round_seconds = 0;
    for (size_t shift = 0; shift < self->shifts;) {
        if (shift == 0)
            assign_shifts(self);
        self->round = first_round;
        shift += run_shift(self, launch, shift, &round_seconds);
        end_round = self->round > end_round ? self->round : end_round;
    }
    self->round = end_round;
    self->launch_seconds = clock_now() - start - round_seconds;
}
