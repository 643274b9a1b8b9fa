#include "harness/tune/tune.h"

#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/diagnose/examine.h"
#include "harness/machine/clock.h"
#include "harness/measure/record.h"
#include "harness/measure/roofline.h"
#include "harness/report/figures.h"
#include "harness/tune/audition.h"
#include "harness/tune/race.h"
#include "harness/tune/space.h"

#define LEAST_COMPILE_SECONDS 15.0

enum { SEMIFINALISTS = 12, MOST_RACES = 3, MOST_AT_ONCE = 16 };

typedef struct {
    const run_observer *observer;
    run_state *state;
    const problem_run *run;
    double start, deadline;
    double progress, progress_of_search; /* shares of the problem */

    space space;
    search search;
    audition audition;
    candidate **candidates;    /* for each of the search's points */
    const candidate *defaults; /* or if those fail, the first point that passes; NULL until then */
    double hearing_seconds;    /* how long the defaults' audition took */
    report_tuning *entry;
} tuner;

static bool goes_on(const tuner *self)
{
    return !run_is_cut_short(&self->state->mishaps);
}

static void show_progress(void *listener, double unused)
{
    (void)unused;
    const tuner *self = listener;
    double share = fmin((clock_now() - self->start) / (self->deadline - self->start), 1);
    char *doing = text_format("%.0f tried; the best is %s: %s", self->entry->tried,
                              figure_of_ratio(self->audition.best_speed).text,
                              self->entry->params && *self->entry->params ? self->entry->params
                                                                          : "the defaults");
    self->state->doing = doing;
    self->run->on_progress(self->run->listener, self->progress + share * self->progress_of_search);
    self->state->doing = NULL;
    free(doing);
}

/* ---- The search ---- */

static double hear(tuner *self, const candidate *who)
{
    failure why;
    double start = clock_now(), best = self->audition.best_speed;
    double speed = audition_hear(&self->audition, who, &why);
    if (speed > 0 && !self->defaults) {
        self->defaults = who;
        self->hearing_seconds = clock_now() - start;
    }
    if (speed > best) {
        free(self->entry->params);
        self->entry->params = text_copy(who->params);
    }
    if (speed == 0 && !self->entry->first_failure && goes_on(self))
        self->entry->first_failure = text_copy(why.text);
    return speed;
}

static void try_point(tuner *self, size_t place)
{
    const candidate *who = self->candidates[place];
    double speed = hear(self, who);
    if (!goes_on(self))
        return;
    self->search.tried[place]->speed = speed;
    self->entry->tried++;
    self->entry->failed += speed == 0;
    if (speed > 0)
        *tuning_add_point(self->entry) =
            (report_point){text_copy(who->params), round(1e4 * speed) / 1e4};
    show_progress(self, 0);
    self->observer->on_results(self->observer->context);
}

/* Compiles a batch of points in parallel, and only then times them, one by one. */
static void try_batch(tuner *self, double end)
{
    int cores = self->run->method->machine.cores,
        at_once = self->space.macros ? (int)fmin(cores, MOST_AT_ONCE) : 1;
    size_t first = self->search.count;
    failure why;
    for (const tried_point *next;
         self->search.count < first + (size_t)at_once && (next = search_next(&self->search));) {
        choice chosen = space_choice(&self->space, &next->at);
        candidate *who = allocate(1, sizeof *who);
        choice_make_candidate(&chosen, self->space.base, false, self->state->kernels, who,
                              &why); /* checked beforehand */
        self->candidates = grow(self->candidates, self->search.count - 1, sizeof(candidate *));
        self->candidates[self->search.count - 1] = who;
        choice_free(&chosen);
    }
    if (!kernel_files_build(self->state->kernels, at_once, &why) && goes_on(self))
        self->state->mishaps.fault = why;
    for (size_t i = first;
         i < self->search.count && goes_on(self) && (i == first || clock_now() < end); i++)
        try_point(self, i);
}

static double end_of_search(const tuner *self)
{
    double all = self->deadline - self->start;
    return self->deadline -
           fmin(all / 2, all / 10 + RACE_SECONDS + 3 * FINALISTS * self->hearing_seconds);
}

/* Times the fastest points again, since some of them were only lucky the first time. */
static void hear_semifinalists(tuner *self, double end)
{
    size_t places[SEMIFINALISTS], count = search_fastest(&self->search, places, SEMIFINALISTS);
    for (size_t i = 0; count > FINALISTS && i < count && goes_on(self) && clock_now() < end; i++) {
        double *speed = &self->search.tried[places[i]]->speed;
        *speed = sqrt(*speed * hear(self, self->candidates[places[i]]));
    }
}

/* Races the fastest points, and zeroes their speeds so that a further race takes the next ones.
 * Returns whether the race was decisive. */
static bool hold_race(tuner *self)
{
    race final = {.defaults = self->defaults};
    for (size_t place; final.count < FINALISTS && search_fastest(&self->search, &place, 1);) {
        self->search.tried[place]->speed = 0;
        if (strcmp(self->candidates[place]->params, self->defaults->params) != 0)
            final.finalists[final.count++] = self->candidates[place];
    }
    problem_run in = *self->run;
    in.deadline = fmin(self->deadline, clock_now() + self->deadline - end_of_search(self));
    in.on_progress = show_progress;
    in.listener = self;
    bool is_decided = race_run(&final, self->state, &in, self->entry);
    self->defaults = final.defaults;
    return is_decided;
}

/* ---- One variant on one problem ---- */

static void search_and_race(tuner *self, measurement *as_given)
{
    const candidate *base = self->space.base;
    self->state->kernels->compile_seconds =
        fmax((self->deadline - self->start) / 6, LEAST_COMPILE_SECONDS);
    audition_open(&self->audition, self->run, &as_given->caveats);
    if (as_given->status == STATUS_OK)
        hear(self, base);
    do
        try_batch(self, end_of_search(self));
    while (goes_on(self) && !self->search.is_exhausted && clock_now() < end_of_search(self));
    hear_semifinalists(self, (3 * end_of_search(self) + self->deadline) / 4);
    audition_close(&self->audition);

    for (int races = 0; self->defaults && races < MOST_RACES && goes_on(self) && !hold_race(self);)
        races++;
    const kernel_file *file = base->variant->file;
    if (self->defaults && (self->defaults != base || (file && file->defines.count > 0)))
        report_warn(self->state->report,
                    "%s does not pass with its defaults on %s, so %s stands in for them",
                    base->variant->name, self->run->problem.text, self->defaults->params);
    if (!self->defaults && goes_on(self)) {
        free(self->entry->outcome);
        self->entry->outcome = text_copy("none");
        record(self->state->report, as_given, NULL);
    }
}

static void measure_ceilings(const tuner *self)
{
    const candidate *base = self->space.base;
    if (base->variant->traits.is_on_device)
        roofline_device_of(self->run->method, self->state->report, base);
    else
        roofline_ceilings(self->run->method, self->state->report, base->threads);
}

static void tune(tuner *self)
{
    const candidate *base = self->space.base;
    measurement as_given = measurement_for(base, self->run);
    examine(&as_given, false);
    measurement_dismiss(&as_given);
    if (as_given.status == STATUS_UNAVAILABLE) {
        record(self->state->report, &as_given, NULL);
    } else if (goes_on(self)) {
        measure_ceilings(self); /* now, so that the race has the time that is left for it */
        self->entry = report_add_tuning(self->state->report);
        *self->entry = (report_tuning){.op = text_copy(base->variant->op->name),
                                       .problem = text_copy(self->run->problem.text),
                                       .variant = text_copy(base->variant->name),
                                       .threads = base->threads,
                                       .outcome = text_copy("unconfirmed"),
                                       .speedup = {NAN, NAN, NAN},
                                       .space = space_size(&self->space)};
        self->search =
            (search){.grid = space_grid(&self->space),
                     .random = random_stream(self->run->method->seed, self->run->number)};
        search_and_race(self, &as_given);
    }
    measurement_free(&as_given);
    findings_free(&self->state->findings); /* they point into the candidates */
    for (size_t i = 0; i < self->search.count; i++) {
        candidate_free(self->candidates[i]);
        free(self->candidates[i]);
    }
    free(self->candidates);
    search_free(&self->search);
}

static bool has_axes(const candidate *base, const job *of, const sweeps *shared)
{
    space own = space_of(base, shared, &of->params);
    bool has = own.axes.count > 0;
    space_free(&own);
    return has;
}

void tune_problem(const run_observer *observer, run_state *state, const job *of,
                  const problem_run *in)
{
    double all = 0, done = 0;
    for (size_t i = 0; i < of->candidate_count; i++)
        all += has_axes(&of->candidates[i], of, state->sweeps);
    for (size_t i = 0; i < of->candidate_count && !run_is_cut_short(in->mishaps); i++) {
        if (!has_axes(&of->candidates[i], of, state->sweeps))
            continue;
        double now = clock_now();
        tuner self = {.observer = observer,
                      .state = state,
                      .run = in,
                      .start = now,
                      .deadline = now + (in->deadline - now) / (all - done),
                      .progress = done / all,
                      .progress_of_search = 1 / all,
                      .space = space_of(&of->candidates[i], state->sweeps, &of->params)};
        tune(&self);
        space_free(&self.space);
        done++;
    }
}

static bool check_space(const space *self, failure *why)
{
    bool ok = true;
    for (const setting *axis = self->axes.items + self->macros;
         axis < self->axes.items + self->axes.count; axis++)
        for (size_t i = 0; ok && i < axis->values.count; i++) {
            long value;
            ok = choice_read_param(self->base->variant, axis->key, axis->values.items[i], &value,
                                   why);
        }
    return ok && (space_size(self) > 0 ||
                  fail(why, "--where keeps nothing: it rules out all of %s's values",
                       self->base->variant->name));
}

bool tune_check_job(const job *of, const sweeps *shared, failure *why)
{
    bool ok = true, any = false;
    for (const candidate *base = of->candidates; ok && base < of->candidates + of->candidate_count;
         base++) {
        space own = space_of(base, shared, &of->params);
        const kernel_file *file = base->variant->file;
        any |= own.axes.count > 0;
        if (own.axes.count > 0)
            ok = check_space(&own, why);
        else if (file && file->reason)
            ok = fail(why, "%s %s", base->variant->name, file->reason);
        space_free(&own);
    }
    return ok &&
           (any ||
            fail(why,
                 "there is nothing to tune: give a kernel's macros with --define, or choose a "
                 "variant that has parameters (see tbench list %s)",
                 of->op->file ? "" : of->op->name));
}
