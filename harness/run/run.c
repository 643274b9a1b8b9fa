#include "harness/run/run.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/machine/clock.h"
#include "harness/run/battery.h"
#include "harness/run/dossier.h"
#include "harness/run/inquiry/diagnose.h"
#include "harness/run/inquiry/examine.h"
#include "harness/run/peak.h"
#include "harness/run/race.h"
#include "harness/run/record.h"
#include "harness/run/roster.h"
#include "harness/run/shard.h"
#include "harness/run/survey.h"
#include "version.inc"

#define SCREENING_SHARE 0.2 /* of a timed heat, for the progress line */

typedef struct {
    const plan *plan;
    const run_observer *observer;
    report *report;
    double done, step, total; /* in rough seconds */
    const char *doing;
    mishaps mishaps;
    dossier *dossiers;
} runner;

report run_begin_report(const plan *of, int argument_count, char *const *arguments)
{
    static const char *const modes[] = {"time", "check", "battery"};
    const char *label = settings_get(of->options, "label");
    char started[32];
    time_t now = time(NULL);
    strftime(started, sizeof started, "%FT%TZ", gmtime(&now));

    report begun = {
        .tbench = {text_copy(BUILD_VERSION), text_copy(BUILD_COMMIT), text_copy(BUILD_COMPILER),
                   text_copy(BUILD_CFLAGS)},
        .run = {.started = text_copy(started),
                .seed = text_format("%" PRIu64, of->job_count ? of->jobs[0].seed : PRESET_SEED),
                .label = text_copy(label ? label : ""),
                .mode = text_copy(modes[of->mode])},
    };
    for (int i = 0; i < argument_count; i++)
        text_list_add(&begun.run.command, arguments[i]);
    if (settings_get(of->options, "shard"))
        begun.run.shard = text_format("%zu/%zu", of->shard, of->shards);
    survey_describe(of, &begun.machine);
    return begun;
}

static void on_progress(void *listener, double share)
{
    const runner *self = listener;
    self->observer->on_progress(self->observer->context,
                                (self->done + share * self->step) / self->total, self->doing);
}

/* For one contestant. It need only weigh the problems against each other. */
static double rough_seconds(const plan *of, const job *in, size_t index)
{
    return (of->mode == MODE_TIME ? 2 * in->seconds : 0.003) + in->problems.items[index].cost / 3e9;
}

static bool is_mine(const plan *of, size_t number)
{
    return number % of->shards == of->shard;
}

static bool goes_on(const runner *self)
{
    return !run_is_cut_short(&self->mishaps);
}

static heat begin_heat(runner *self, const job *in, size_t index, size_t number, size_t contestants)
{
    const listed_problem *listed = &in->problems.items[index];
    heat begun = {.plan = self->plan,
                  .job = in,
                  .name = listed->name,
                  .number = number,
                  .mishaps = &self->mishaps,
                  .on_progress = on_progress,
                  .listener = self};
    heat_set_problem(&begun, listed->text);
    self->done += self->step;
    self->step = rough_seconds(self->plan, in, index) * (double)contestants;
    self->doing = listed->text;
    on_progress(self, 0);
    return begun;
}

/* Whether a user's shared object has been rebuilt. What has just been measured is then of no one
 * kernel, and has to be done again with the snapshot. */
static bool must_redo(runner *self, const op *kind)
{
    const kernel_file *file =
        goes_on(self) ? kernel_files_take_rebuilt(&self->plan->kernels) : NULL;
    if (!file)
        return false;
    traits unused;
    dossiers_free(&self->dossiers);
    if (roster_load_kernel(self->plan, kind, file, 0, &unused))
        report_warn(
            self->report,
            "%s has changed during the run; all its results are of the file as it was before",
            file->path);
    else
        failure_set(&self->mishaps.fault, "%s has changed during the run", file->path);
    return true;
}

static dossier *dossier_for(runner *self, const entrant *own)
{
    return dossier_of(&self->dossiers, own->who, own->heat->job->op);
}

/* ---- Timing ---- */

static void hold_race(runner *self, const heat *in, entrant *entrants, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        on_progress(self, SCREENING_SHARE * (double)i / (double)count);
        entrants[i] = entrant_for(&in->job->contestants[i], in);
        dossier_screen(dossier_for(self, &entrants[i]), &entrants[i], false);
    }
    race(in, entrants, count, SCREENING_SHARE);
    for (entrant *own = entrants; own < entrants + count; own++) {
        if (own->verified && !own->reproduce)
            diagnose(own, NULL, &dossier_for(self, own)->diagnosis_seconds);
        peak_check(own, self->report);
    }
}

static void record_race(runner *self, const heat *in, const entrant *entrants, size_t count)
{
    size_t first = self->report->result_count;
    for (const entrant *own = entrants; own < entrants + count; own++) {
        result *row = record(self->report, own, race_baseline(in, entrants, count, own));
        if (!row || row->status != STATUS_OK)
            continue;
        const tb_device_api *api = own->who->variant ? own->who->variant->device : NULL;
        const report_device *device =
            api ? survey_device(self->plan, self->report, api, in->job->device) : NULL;
        if (device)
            survey_rate_on_device(row, device);
        else if (api)
            row->device = text_copy(api->name);
        else
            survey_ceilings(self->plan, self->report, row->threads);
    }
    survey_rate(self->plan, self->report, first);
}

static void time_problem(runner *self, const heat *in)
{
    size_t count = in->job->contestant_count;
    entrant *entrants = allocate(count, sizeof *entrants);
    for (bool is_done = false; !is_done;) {
        hold_race(self, in, entrants, count);
        is_done = !must_redo(self, in->job->op);
        if (is_done)
            record_race(self, in, entrants, count);
        for (size_t i = 0; i < count; i++)
            entrant_free(&entrants[i]);
    }
    free(entrants);
    self->observer->on_results(self->observer->context);
}

/* ---- Checking ---- */

static void check_problem(runner *self, const heat *in)
{
    size_t count = in->job->contestant_count;
    for (size_t i = 0; i < count;) {
        entrant own = entrant_for(&in->job->contestants[i], in);
        dossier_screen(dossier_for(self, &own), &own, true);
        if (!must_redo(self, in->job->op)) {
            record(self->report, &own, NULL);
            on_progress(self, (double)++i / (double)count);
            self->observer->on_results(self->observer->context);
        }
        entrant_free(&own);
    }
}

/* A caveat is told last, as the failure of the case that showed it, since a kernel that is plainly
 * wrong on a later case should hear of that first. */
static void record_caveat(runner *self, const battery *done, const job *in)
{
    const caveat *found = caveats_first_undeclared(&done->caveats, false);
    if (!found)
        return;
    heat shown = {.plan = self->plan, .job = in, .mishaps = &self->mishaps};
    heat_set_problem(&shown, found->problem);
    entrant own = entrant_for(done->who, &shown);
    caveats_merge(&own.caveats, &done->caveats);
    convict_of_caveats(&own);
    record(self->report, &own, NULL); /* if that has finished it */
    entrant_free(&own);
    problem_free(&shown.problem);
}

/* Returns whether the battery goes on. A case that is declined leaves no result, unless all are. */
static bool record_case(runner *self, battery *run, entrant *own, bool is_last_chance)
{
    diagnose(own, &run->history, &dossier_for(self, own)->diagnosis_seconds);
    const caveat *found = entrant_forbidden_caveat(own);
    bool is_held_back =
        own->status == STATUS_OK && found && strcmp(found->problem, own->heat->problem.text) == 0;
    if (own->status == STATUS_UNSUPPORTED ? is_last_chance && !found : !is_held_back)
        record(self->report, own, NULL);
    return own->finished && (own->status == STATUS_OK || own->status == STATUS_UNSUPPORTED);
}

/* Until its first failure. Returns false if it has to be done again. */
static bool run_battery(runner *self, const job *in, const contestant *who, size_t first_number)
{
    battery run = {.who = who, .in_full = true};
    report *into = self->report;
    size_t results_before = into->result_count;
    bool is_passing = true;
    for (size_t i = 0; is_passing && i < in->problems.count; i++) {
        if (!is_mine(self->plan, first_number + i))
            continue;
        heat current = begin_heat(self, in, i, first_number + i, 1);
        entrant own = battery_try(&run, &current);
        bool is_last = i + self->plan->shards >= in->problems.count;
        is_passing = record_case(self, &run, &own, is_last && into->result_count == results_before);
        entrant_free(&own);
        problem_free(&current.problem);
    }
    if (is_passing)
        record_caveat(self, &run, in);
    if (into->result_count > results_before)
        into->results[into->result_count - 1].declined = (double)run.declined;
    battery_free(&run);

    bool stands = !must_redo(self, in->op);
    if (!stands)
        report_drop_results(into, results_before);
    self->observer->on_results(self->observer->context);
    return stands;
}

static void run_job(runner *self, const job *in, size_t first_number)
{
    if (self->plan->mode == MODE_BATTERY) {
        for (size_t i = 0; i < in->contestant_count && goes_on(self);)
            i += run_battery(self, in, &in->contestants[i], first_number);
        return;
    }
    for (size_t i = 0; i < in->problems.count && goes_on(self); i++) {
        if (!is_mine(self->plan, first_number + i))
            continue;
        heat current = begin_heat(self, in, i, first_number + i, in->contestant_count);
        (self->plan->mode == MODE_TIME ? time_problem : check_problem)(self, &current);
        problem_free(&current.problem);
    }
}

static double rough_total(const plan *of)
{
    double total = 0;
    size_t number = 0;
    for (const job *in = of->jobs; in < of->jobs + of->job_count; in++)
        for (size_t i = 0; i < in->problems.count; i++)
            if (is_mine(of, number++))
                total += rough_seconds(of, in, i) * (double)in->contestant_count;
    return total;
}

static void warn_of_binding(const plan *of, report *into)
{
    size_t rank, ranks;
    if (shard_from_launcher(&rank, &ranks) && of->machine.cores == 1 &&
        of->machine.machine_cores > 1)
        report_warn(into,
                    "the launcher has pinned rank %zu to one core of %d; give mpirun "
                    "--bind-to none, or srun --cpu-bind=none and --cpus-per-task",
                    rank, of->machine.machine_cores);
}

static void warn_of_noise(const plan *of, report *into, double seconds, double by_others)
{
    double cores = by_others / seconds, slowest = INFINITY, fastest = 0;
    if (by_others > 0.1 && cores > fmax(0.3, 0.1 * of->machine.cores))
        report_warn(into, "the machine was busy: other work took %.1f of its cores during the run",
                    cores);
    for (size_t i = 0; i < into->result_count; i++) {
        slowest = fmin(slowest, into->results[i].probe_gflops_low);
        fastest = fmax(fastest, into->results[i].probe_gflops_high);
    }
    if (fastest > 1.3 * slowest)
        report_warn(into,
                    "the machine's speed drifted by a factor of %.1f during the run; trust "
                    "the speed-ups more than the times",
                    fastest / slowest);
}

bool run_plan(const plan *of, const run_observer *observer, report *into, failure *why)
{
    runner self = {.plan = of, .observer = observer, .report = into, .total = rough_total(of)};
    double start = clock_now(), by_others = usage_by_others(&of->machine.allowed);
    warn_of_binding(of, into);

    size_t number = 0;
    for (const job *in = of->jobs; in < of->jobs + of->job_count; in++) {
        run_job(&self, in, number);
        number += in->problems.count;
    }
    if (of->mode == MODE_TIME && into->result_count > 0)
        warn_of_noise(of, into, clock_now() - start,
                      usage_by_others(&of->machine.allowed) - by_others);
    dossiers_free(&self.dossiers);
    into->run.complete = goes_on(&self);
    *why = *self.mishaps.fault.text ? self.mishaps.fault : self.mishaps.trouble;
    return !*why->text;
}
