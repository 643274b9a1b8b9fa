#include "harness/run/run.h"

#include <math.h>
#include <stdlib.h>

#include "harness/diagnose/battery.h"
#include "harness/diagnose/diagnose.h"
#include "harness/diagnose/examine.h"
#include "harness/machine/clock.h"
#include "harness/machine/process.h"
#include "harness/measure/definition.h"
#include "harness/measure/record.h"
#include "harness/plan/shard.h"
#include "harness/run/explain.h"
#include "harness/run/measure.h"

typedef struct {
    const plan *plan;
    const run_observer *observer;
    run_state state;
    double done, step, total; /* in rough seconds */
    const char *doing;
} runner;

static void on_progress(void *listener, double share)
{
    const runner *self = listener;
    self->observer->on_progress(self->observer->context,
                                (self->done + share * self->step) / self->total,
                                self->state.doing ? self->state.doing : self->doing);
}

/* One candidate's time on a problem, for the progress line. Only the ratios matter. */
static double rough_seconds(const plan *of, const job *in, size_t index)
{
    return (of->method.mode == MODE_TIME ? 2 * in->method.seconds : 0.003) +
           in->problems.items[index].cost / 3e9;
}

static bool is_mine(const plan *of, size_t number)
{
    return number % of->shards == of->shard;
}

static bool goes_on(const runner *self)
{
    return !run_is_cut_short(&self->state.mishaps);
}

static problem_run begin_problem(runner *self, const job *in, size_t index, size_t number,
                                 size_t candidates)
{
    const listed_problem *listed = &in->problems.items[index];
    problem_run begun = {.method = &in->method,
                         .name = listed->name,
                         .part = listed->part,
                         .number = number,
                         .mishaps = &self->state.mishaps,
                         .on_progress = on_progress,
                         .listener = self,
                         .watcher = &self->observer->watcher};
    problem_run_set_problem(&begun, listed->text);
    /* Each problem gets an equal share of what is left of the budget. */
    size_t left = (self->plan->problem_count - number - 1) / self->plan->shards + 1;
    double now = clock_now(), budget = in->method.budget;
    begun.deadline = now + (budget > 0 ? (self->plan->started + budget - now) / (double)left
                                       : PRESET_SECONDS_FOR_PRECISION);
    self->done += self->step;
    self->step = rough_seconds(self->plan, in, index) * (double)candidates;
    self->doing = listed->text;
    on_progress(self, 0);
    return begun;
}

static void warn_if_not_tuned(runner *self, const problem_run *in, const candidate *all,
                              size_t count)
{
    bool any = false;
    for (size_t i = 0; i < count; i++)
        any |= all[i].tuned_for != NULL;
    if (!any && self->plan->sweeps.tuned.count > 0)
        report_warn(self->state.report,
                    "--tuned has no winner for these variants and threads on %s, so they use "
                    "their defaults",
                    in->problem.text);
}

static void run_problem(runner *self, const job *of, const problem_run *in)
{
    const run_observer *observer = self->observer;
    size_t count;
    candidate *all = candidates_for(of, in->problem.text, &count);
    warn_if_not_tuned(self, in, all, count);
    explain_builds(&self->state, in, all, count);
    if (observer->run_problem)
        observer->run_problem(observer, &self->state, of, in);
    else if (of->method.mode == MODE_TIME)
        measure_problem(&self->state, in, all, count);
    for (size_t i = 0; of->method.mode != MODE_TIME && i < count; i++) {
        check_problem(&self->state, in, &all[i]);
        on_progress(self, (double)(i + 1) / (double)count);
        observer->on_results(observer->context);
    }
    observer->on_results(observer->context);
    free(all);
}

/* ---- Batteries ---- */

/* An undeclared caveat is recorded after all the cases, as a failure of the case that showed it, so
 * that a plainly wrong answer on a later case is reported instead. */
static void record_caveat(runner *self, const battery *done, const job *in)
{
    const caveat *found = caveats_first_undeclared(&done->caveats, false);
    if (!found)
        return;
    problem_run shown = {.method = &in->method, .mishaps = &self->state.mishaps};
    problem_run_set_problem(&shown, found->problem);
    measurement own = measurement_for(done->who, &shown);
    caveats_merge(&own.caveats, &done->caveats);
    convict_of_caveats(&own);
    record(self->state.report, &own, NULL); /* does nothing unless the caveat failed it */
    measurement_free(&own);
    problem_free(&shown.problem);
}

/* Returns whether the battery goes on. A case that is declined leaves no result, unless all are. */
static bool record_case(runner *self, battery *run, measurement *own, bool is_last_chance)
{
    diagnose(own, &run->history, &findings_of(&self->state.findings, own->who)->diagnosis_seconds);
    const caveat *found = measurement_forbidden_caveat(own);
    bool is_held_back =
        own->status == STATUS_OK && found && strcmp(found->problem, own->run->problem.text) == 0;
    if (own->status == STATUS_UNSUPPORTED ? is_last_chance && !found : !is_held_back)
        record(self->state.report, own, NULL);
    return own->finished && (own->status == STATUS_OK || own->status == STATUS_UNSUPPORTED);
}

/* Runs the edge cases until the candidate's first failure. Returns false if the kernel's file was
 * rebuilt meanwhile, so that they have to be run again. */
static bool run_battery(runner *self, const job *in, const candidate *who, size_t first_number)
{
    battery run = {.who = who, .cases = &in->problems, .in_full = true};
    report *into = self->state.report;
    size_t results_before = into->result_count;
    bool is_passing = true;
    for (size_t i = 0; is_passing && i < in->problems.count; i++) {
        if (!is_mine(self->plan, first_number + i))
            continue;
        problem_run current = begin_problem(self, in, i, first_number + i, 1);
        explain_builds(&self->state, &current, who, 1);
        measurement own = battery_try(&run, &current);
        bool is_last = i + self->plan->shards >= in->problems.count;
        is_passing = record_case(self, &run, &own, is_last && into->result_count == results_before);
        measurement_free(&own);
        problem_free(&current.problem);
    }
    if (is_passing)
        record_caveat(self, &run, in);
    if (into->result_count > results_before)
        into->results[into->result_count - 1].declined = (double)run.declined;
    battery_free(&run);

    bool stands = !run_must_redo(&self->state, &in->method, in->op);
    if (!stands)
        report_drop_results(into, results_before);
    self->observer->on_results(self->observer->context);
    return stands;
}

/* ---- The whole plan ---- */

static void run_job(runner *self, const job *in, size_t first_number)
{
    if (in->method.mode == MODE_BATTERY) {
        for (size_t i = 0; i < in->candidate_count && goes_on(self);)
            i += run_battery(self, in, &in->candidates[i], first_number);
        return;
    }
    for (size_t i = 0; i < in->problems.count && goes_on(self); i++) {
        if (!is_mine(self->plan, first_number + i))
            continue;
        problem_run current = begin_problem(self, in, i, first_number + i, in->candidate_count);
        run_problem(self, in, &current);
        if (in->method.definition)
            definition_forget(in->method.definition, current.problem.text, &in->method.inputs);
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
                total += rough_seconds(of, in, i) * (double)in->candidate_count;
    return total;
}

static void warn_of_binding(const plan *of, report *into)
{
    size_t rank, ranks;
    if (shard_from_launcher(&rank, &ranks) && of->method.machine.cores == 1 &&
        of->method.machine.machine_cores > 1)
        report_warn(into,
                    "the launcher has pinned rank %zu to one core of %d; give mpirun "
                    "--bind-to none, or srun --cpu-bind=none and --cpus-per-task",
                    rank, of->method.machine.machine_cores);
}

static void warn_of_surroundings(const plan *of, report *into)
{
    warn_of_binding(of, into);
    if (shard_is_stranded(settings_get(of->options, "shard")))
        report_warn(into,
                    "--shard auto runs only part 1 of %zu here, since nothing starts the other "
                    "tasks of this Slurm job; put srun before tbench, or leave out --shard",
                    of->shards);
    if (of->method.mode == MODE_TIME && !of->method.in_process && !process_can_fix_addresses())
        report_warn(into, "address randomisation cannot be turned off here, as in many containers, "
                          "so the same code may differ by 1%% or more between workers; in Docker, "
                          "--security-opt seccomp=unconfined allows it");
}

static void warn_of_noise(const plan *of, report *into, double seconds, double by_others)
{
    double cores = by_others / seconds, slowest = INFINITY, fastest = 0;
    if (by_others > 0.1 && cores > fmax(0.3, 0.1 * of->method.machine.cores))
        report_warn(into, "the machine was busy: other work took %.1f of its cores during the run",
                    cores);
    for (size_t i = 0; i < into->result_count; i++) {
        slowest = fmin(slowest, into->results[i].probe_gflops.low);
        fastest = fmax(fastest, into->results[i].probe_gflops.high);
    }
    if (fastest > 1.3 * slowest)
        report_warn(into,
                    "the machine's speed drifted by a factor of %.1f during the run; trust "
                    "the speed-ups more than the times",
                    fastest / slowest);
}

bool run_plan(plan *of, const run_observer *observer, report *into, failure *why)
{
    runner self = {.plan = of,
                   .observer = observer,
                   .state = {.report = into, .kernels = &of->kernels, .sweeps = &of->sweeps},
                   .total = rough_total(of)};
    double start = clock_now(), by_others = usage_by_others(&of->method.machine.allowed);
    warn_of_surroundings(of, into);
    for (size_t i = 0; i < of->kernels.warnings.count; i++)
        report_warn(into, "%s", of->kernels.warnings.items[i]);

    size_t number = 0;
    for (const job *in = of->jobs; in < of->jobs + of->job_count; in++) {
        for (size_t i = 0; i < in->problems.notes.count; i++)
            report_warn(into, "%s", in->problems.notes.items[i]);
        run_job(&self, in, number);
        number += in->problems.count;
    }
    if (of->method.mode == MODE_TIME && into->result_count > 0)
        warn_of_noise(of, into, clock_now() - start,
                      usage_by_others(&of->method.machine.allowed) - by_others);
    const text_list *notes = of->definition ? definition_warnings(of->definition) : NULL;
    for (size_t i = 0; notes && i < notes->count; i++)
        report_warn(into, "%s", notes->items[i]);
    ranking_finish(&self.state.ranking, into);
    findings_free(&self.state.findings);
    text_list_free(&self.state.explained);
    into->run.complete = goes_on(&self);
    *why = *self.state.mishaps.fault.text ? self.state.mishaps.fault : self.state.mishaps.trouble;
    return !*why->text;
}
