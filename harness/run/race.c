#include "harness/run/race.h"

#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/base/random.h"
#include "harness/machine/affinity.h"
#include "harness/machine/clock.h"
#include "harness/run/signals.h"
#include "harness/worker/timing.h"

#define TURN_SECONDS 1e-3
#define WARM_UP_BELOW_SECONDS 0.05 /* a longer call warms the caches for itself */
#define PATIENCE 8                 /* times --time, for a slow variant to get an interval */
#define WORKER_BYTES 64e6          /* besides its operands */

enum { MOST_TURNS = 300, MOST_LAUNCHES = 12, MOST_LIVE = 32 };

typedef struct {
    entrant *entrant;
    size_t launches, turns; /* the turns are in each launch */
} racer;

/* Those whose workers are alive together. */
typedef struct {
    const heat *heat;
    racer racers[MOST_LIVE];
    size_t count, launches;
    unsigned launch, round; /* these count on from group to group */
    generator random;
    double progress, progress_of_group;
} group;

static bool goes_on(const group *self)
{
    return !run_is_cut_short(self->heat->mishaps);
}

static double turn_seconds(const group *self)
{
    return fmax(TURN_SECONDS, self->heat->job->seconds / MOST_TURNS);
}

static size_t calls_a_turn(const group *self, const entrant *of)
{
    if (of->conditions.on_fresh_data)
        return 1;
    return (size_t)fmax(1, round(turn_seconds(self) / of->call_seconds));
}

static double turns_in_all(const group *self, const entrant *of)
{
    /* By its quicker calls, so that a slow spell of the machine's costs no samples. */
    double call = fmin(of->call_seconds, series_quantile(&of->seconds, 0.1));
    double budget = self->heat->job->seconds, turn = fmax(turn_seconds(self), call);
    bool is_gated = settings_get(self->heat->plan->options, "fail-slower"); /* needs an interval */
    double affordable = is_gated ? INFINITY : ceil(PATIENCE * budget / turn);
    return fmax(round(budget / turn), fmin(LEAST_SAMPLES, affordable));
}

/* As many launches as cost about as much as the turns themselves. */
static void plan_launches(group *self, double launch_seconds)
{
    double affordable = 2 * self->heat->job->seconds * (double)self->count / launch_seconds;
    double launches = fmin(fmax(floor(affordable), LEAST_LAUNCHES), MOST_LAUNCHES);
    for (racer *each = self->racers; each < self->racers + self->count; each++) {
        double turns = turns_in_all(self, each->entrant);
        each->launches = (size_t)fmax(1, fmin(launches, floor(turns / 2)));
        if (each->launches > self->launches)
            self->launches = each->launches;
    }
}

/* Returns the rounds of this launch. */
static size_t plan_turns(group *self)
{
    size_t rounds = 0;
    for (racer *each = self->racers; each < self->racers + self->count; each++) {
        double turns = ceil(turns_in_all(self, each->entrant) / (double)each->launches);
        each->turns = each->entrant->worker ? (size_t)turns : 0;
        rounds = each->turns > rounds ? each->turns : rounds;
    }
    /* Those of like speed take part in every round, so that all their turns are paired. */
    for (racer *each = self->racers; each < self->racers + self->count; each++)
        if (4 * each->turns > 3 * rounds)
            each->turns = rounds;
    return rounds;
}

/* More than the clock can tell would only double the size of a report. */
static double to_six_digits(double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.6g", value);
    return strtod(text, NULL);
}

static void take_turn(const group *self, entrant *own, double probe)
{
    size_t calls = calls_a_turn(self, own);
    size_t warm_up = own->call_seconds < WARM_UP_BELOW_SECONDS ? 1 + calls / 8 : 0;
    const reply *answer;
    int resumptions;
    do {
        resumptions = signals_resumptions();
        if (!entrant_take_turn(own, warm_up, calls, (double)calls * own->call_seconds, &answer))
            return;
    } while (resumptions != signals_resumptions()); /* again after Ctrl-Z */
    series_add(&own->seconds, (sample){to_six_digits(answer->seconds), self->launch, self->round});
    series_add(&own->probes, (sample){probe, self->launch, self->round});
    own->calls += (double)answer->calls;
    for (int kind = 0; kind < USED_KINDS; kind++)
        own->used.of[kind] += answer->used.of[kind];
}

static void shuffle(group *self)
{
    for (size_t i = self->count; i > 1; i--) {
        size_t j = random_below(&self->random, i);
        racer moved = self->racers[j];
        self->racers[j] = self->racers[i - 1];
        self->racers[i - 1] = moved;
    }
}

static void run_rounds(group *self)
{
    size_t rounds = plan_turns(self);
    for (size_t round = 0; round < rounds && goes_on(self); round++, self->round++) {
        double probe = ceilings_probe();
        shuffle(self);
        for (racer *each = self->racers; each < self->racers + self->count; each++) {
            /* One with fewer turns than there are rounds has them evenly spaced. */
            bool is_due = (round * each->turns + rounds / 2) % rounds + each->turns >= rounds;
            if (is_due)
                take_turn(self, each->entrant, probe);
        }
        self->progress += self->progress_of_group / (double)(self->launches * rounds);
        self->heat->on_progress(self->heat->listener, self->progress);
    }
}

static void run_launch(group *self, size_t launch)
{
    /* All run on the CPU that the system has found for us, which is likely to be a free one. */
    int near = affinity_current_cpu();
    double start = clock_now();
    for (racer *each = self->racers; each < self->racers + self->count; each++) {
        entrant *own = each->entrant;
        if (own->status == STATUS_OK && (launch == 0 || launch < each->launches) &&
            !(entrant_launch(own, near, true) && entrant_open(own) &&
              entrant_start(own, self->launch)))
            entrant_dismiss(own);
    }
    if (launch == 0)
        plan_launches(self, clock_now() - start);

    /* The probe has to see the same core as the workers. */
    if (!self->heat->plan->in_process)
        affinity_pin(0, topology_place(&self->heat->plan->machine, 1, near).cpus[0]);
    run_rounds(self);
    affinity_restore();

    for (racer *each = self->racers; each < self->racers + self->count; each++) {
        entrant *own = each->entrant;
        if (own->worker)
            entrant_finish(own, launch == 0 && own->who->file);
        entrant_dismiss(own);
    }
}

/* Those that were quicker on inputs that they had seen lose their times, and get only new inputs
 * from now on. Returns whether there were any. */
static bool switch_to_fresh_data(group *self)
{
    bool any = false;
    for (racer *each = self->racers; each < self->racers + self->count; each++) {
        entrant *own = each->entrant;
        if (own->clues.needs_fresh_data && !own->conditions.on_fresh_data) {
            entrant_forget_times(own);
            any = own->conditions.on_fresh_data = true;
        }
    }
    return any;
}

static void run_group(group *self)
{
    self->launches = 1;
    for (size_t launch = 0; launch < self->launches && goes_on(self); self->launch++) {
        run_launch(self, launch);
        launch = switch_to_fresh_data(self) ? 0 : launch + 1;
    }
    for (size_t i = 0; i < self->count && goes_on(self); i++)
        self->racers[i].entrant->finished = true;
}

const entrant *race_baseline(const heat *in, const entrant *entrants, size_t count,
                             const entrant *own)
{
    const entrant *first = entrants, *end = entrants + count;
    while (first < end && (in->job->baseline ? strcmp(first->who->name, in->job->baseline) != 0
                                             : first->status >= STATUS_UNSUPPORTED))
        first++;
    if (first == end)
        return NULL;

    /* With its first parameters, and the same threads or else its fewest. */
    const entrant *chosen = first;
    for (const entrant *each = first; each < end; each++) {
        if (strcmp(each->who->name, first->who->name) != 0 ||
            strcmp(each->who->params, first->who->params) != 0)
            break;
        if (each->who->threads == own->who->threads)
            return each;
        chosen = each->who->threads < chosen->who->threads ? each : chosen;
    }
    return chosen;
}

/* A variant may well keep a copy of its operands, packed or transposed. */
static double bytes_needed(const heat *in, const entrant *own)
{
    size_t copies =
        timing_copies(&in->problem, &in->plan->machine, own->who->threads, own->who->cold);
    return operands_footprint(&in->problem) * ((double)copies + 1) + WORKER_BYTES;
}

static bool join(group *self, entrant *own, double *bytes)
{
    for (size_t i = 0; i < self->count; i++)
        if (self->racers[i].entrant == own)
            return true;
    double more = bytes_needed(self->heat, own);
    if (self->count == MOST_LIVE || (self->count > 0 && *bytes + more > self->heat->plan->memory))
        return false;
    *bytes += more;
    self->racers[self->count++] = (racer){.entrant = own};
    return true;
}

/* Takes entrants from `next` on for as long as they fit, each with its baseline. */
static size_t form_group(group *self, entrant *entrants, size_t count, size_t next)
{
    double bytes = 0;
    for (self->count = 0; next < count; next++) {
        entrant *own = &entrants[next];
        if (own->finished)
            continue;
        size_t before = self->count;
        if (!join(self, own, &bytes))
            break;
        const entrant *baseline = race_baseline(self->heat, entrants, count, own);
        bool is_paired = !baseline || baseline->status != STATUS_OK ||
                         join(self, &entrants[baseline - entrants], &bytes);
        if (!is_paired && before > 0) {
            self->count = before;
            break;
        }
    }
    return next;
}

void race(const heat *in, entrant *entrants, size_t count, double done)
{
    group live = {.heat = in, .random = random_stream(in->job->seed, in->number), .progress = done};
    for (size_t next = 0; next < count && !run_is_cut_short(in->mishaps);) {
        size_t first = next;
        next = form_group(&live, entrants, count, first);
        live.progress_of_group = (1 - done) * (double)(next - first) / (double)count;
        if (live.count > 0)
            run_group(&live);
    }
}
