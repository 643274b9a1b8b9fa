#include "harness/run/run.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/machine/affinity.h"
#include "harness/machine/clock.h"
#include "harness/run/race.h"
#include "harness/run/record.h"
#include "harness/run/shard.h"
#include "harness/run/signals.h"
#include "harness/run/survey.h"
#include "version.inc"

/* A check also calls a kernel over and over: for about this long in all of a job's problems, or for
 * ten times as long if that is what a few calls take. */
#define STAMINA_SECONDS 0.1
enum { FEW_CALLS = 32, MANY_CALLS = 100000, STAMINA_TURNS = 8 };

typedef struct {
    const plan *plan;
    const run_observer *observer;
    report *report;
    double done, step, total; /* in rough seconds */
    const char *doing;
    failure trouble;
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

static heat begin_heat(runner *self, const job *in, size_t index, size_t number, size_t contestants)
{
    heat begun = {.plan = self->plan,
                  .job = in,
                  .listed = &in->problems.items[index],
                  .number = number,
                  .trouble = &self->trouble,
                  .on_progress = on_progress,
                  .listener = self};
    failure why;
    if (!problem_parse(begun.listed->text, &begun.problem, &why))
        abort(); /* the text was spelled from a problem */
    self->done += self->step;
    self->step = rough_seconds(self->plan, in, index) * (double)contestants;
    self->doing = begun.listed->text;
    on_progress(self, 0);
    return begun;
}

/* All that a timed run would check, and no time kept. */
static void check(entrant *own, const heat *in)
{
    const reply *answer;
    if (!entrant_verify(own, in) || !entrant_start(own))
        return;
    double affordable = STAMINA_SECONDS / (double)in->job->problems.count / own->call_seconds;
    size_t calls = (size_t)fmax(fmin(affordable, MANY_CALLS), fmin(10 * affordable, FEW_CALLS));
    if (calls == 0 && own->call_seconds >= SLOW_CALL_SECONDS)
        calls = 1; /* starting has made none */
    /* Each turn ends in a look at the output, so the first few are single calls. */
    for (size_t turn = 1; calls > 0; turn++) {
        size_t part = turn < STAMINA_TURNS && in->plan->mode == MODE_CHECK ? 1 : calls;
        if (!entrant_take_turn(own, 0, part, &answer))
            return;
        calls -= part;
    }
    own->finished |= entrant_finish(own);
}

static void check_in_new_worker(entrant *own, const heat *in)
{
    if (entrant_launch(own, in, affinity_current_cpu(), false))
        check(own, in);
    entrant_dismiss(own);
}

static bool passes_alone(const contestant *who, const heat *in)
{
    entrant again = entrant_for(who);
    check_in_new_worker(&again, in);
    bool passes = again.finished && again.status == STATUS_OK;
    entrant_free(&again);
    return passes;
}

static void record_timed(runner *self, const heat *in, const entrant *entrants, size_t count)
{
    size_t first = self->report->result_count;
    for (const entrant *own = entrants; own < entrants + count; own++) {
        result *row = record(self->report, in, own, race_baseline(in, entrants, count, own));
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

static void run_problem(runner *self, const job *in, size_t index, size_t number)
{
    size_t count = in->contestant_count;
    heat current = begin_heat(self, in, index, number, count);
    entrant *entrants = allocate(count, sizeof *entrants);
    for (size_t i = 0; i < count; i++)
        entrants[i] = entrant_for(&in->contestants[i]);

    if (self->plan->mode == MODE_TIME) {
        race(&current, entrants, count);
        record_timed(self, &current, entrants, count);
    }
    for (size_t i = 0; self->plan->mode == MODE_CHECK && i < count; i++) {
        check_in_new_worker(&entrants[i], &current);
        record(self->report, &current, &entrants[i], NULL);
        on_progress(self, (double)(i + 1) / (double)count);
        self->observer->on_results(self->observer->context);
    }
    self->observer->on_results(self->observer->context);

    for (size_t i = 0; i < count; i++)
        entrant_free(&entrants[i]);
    free(entrants);
    problem_free(&current.problem);
}

/* One worker takes the cases in turn, until its first failure. Those that it does not support
 * leave no result, unless that is all of them. */
static void run_battery(runner *self, const job *in, const contestant *who, size_t first_number)
{
    worker *kept = NULL;
    size_t results_before = self->report->result_count;
    bool goes_on = true;
    for (size_t i = 0; goes_on && i < in->problems.count; i++) {
        if (!is_mine(self->plan, first_number + i))
            continue;
        heat current = begin_heat(self, in, i, first_number + i, 1);
        entrant own = entrant_for(who);
        own.worker = kept;
        if (kept || entrant_launch(&own, &current, affinity_current_cpu(), false))
            check(&own, &current);
        if (kept && (own.status == STATUS_WRONG || own.status == STATUS_CRASHED))
            own.needs_history = passes_alone(who, &current);
        kept = own.worker;
        own.worker = NULL;

        bool is_last = i + self->plan->shards >= in->problems.count;
        if (own.status != STATUS_UNSUPPORTED ||
            (is_last && self->report->result_count == results_before))
            record(self->report, &current, &own, NULL);
        goes_on = own.finished && (own.status == STATUS_OK || own.status == STATUS_UNSUPPORTED);
        entrant_free(&own);
        problem_free(&current.problem);
    }
    worker_end(kept);
    self->observer->on_results(self->observer->context);
}

static void run_job(runner *self, const job *in, size_t first_number)
{
    if (self->plan->mode == MODE_BATTERY) {
        for (size_t i = 0; i < in->contestant_count && !signals_interrupted(); i++)
            run_battery(self, in, &in->contestants[i], first_number);
        return;
    }
    for (size_t i = 0; i < in->problems.count && !signals_interrupted(); i++)
        if (is_mine(self->plan, first_number + i))
            run_problem(self, in, i, first_number + i);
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
    into->run.complete = !signals_interrupted();
    return !*self.trouble.text || fail(why, "%s", self.trouble.text);
}
