#include "harness/measure/measurement.h"

#include <math.h>
#include <stdlib.h>

#include "harness/measure/definition.h"

/* A check also calls a kernel repeatedly. That takes about this long over all of a job's problems,
 * or up to ten times as long if it is needed to make FEW_CALLS calls. */
#define STAMINA_SECONDS 0.1
enum { FEW_CALLS = 32, MANY_CALLS = 100000, STAMINA_TURNS = 8 };

#define MOST_FLOPS_OF_THE_SLOW 1e10

/* How long a worker may take to answer, or to announce its next deadline. */
enum { ANSWER_SECONDS = 60 };

/* Without --strict, a timed run seeks caveats only in users' kernels, and leaves built-in variants
 * to `check`. It seeks none with --in-process, since classifying a failure needs worker
 * processes. */
static rigour rigour_for(const candidate *who, const method *how)
{
    if (who->variant->file && !variant_is_kernel(who->variant))
        return RIGOUR_BRIEF;
    return how->is_strict || how->mode != MODE_TIME ? RIGOUR_STRICT
           : who->variant->file && !how->in_process ? RIGOUR_TIMING
                                                    : RIGOUR_LEAST;
}

measurement measurement_for(const candidate *who, const problem_run *in)
{
    return (measurement){.who = who,
                         .run = in,
                         .conditions.rigour = rigour_for(who, in->method),
                         .caveats = caveats_declared(who),
                         .max_error = NAN,
                         .setup_seconds = NAN,
                         .transfer_seconds = NAN};
}

void measurement_dismiss(measurement *self)
{
    worker_end(self->worker);
    self->worker = NULL;
}

void measurement_forget_times(measurement *self)
{
    free(self->seconds.items);
    free(self->probe_gflops.items);
    free(self->probe_gbps.items);
    self->seconds = self->probe_gflops = self->probe_gbps = (series){0};
    self->used = (usage){0};
    self->calls = 0;
}

void measurement_free(measurement *self)
{
    measurement_dismiss(self);
    measurement_forget_times(self);
    caveats_free(&self->caveats);
    free(self->reason);
    free(self->impl);
    free(self->warning);
    free(self->reproduce);
    free(self->answers);
}

void measurement_restart(measurement *self)
{
    measurement anew = measurement_for(self->who, self->run);
    caveats_merge(&anew.caveats, &self->caveats);
    anew.conditions = self->conditions;
    measurement_free(self);
    *self = anew;
}

static void keep_text(char **kept, const char *text)
{
    if (!*kept && *text)
        *kept = text_copy(text);
}

void measurement_drop_out(measurement *self, result_status status, const char *reason)
{
    self->status = status;
    self->finished = true;
    keep_text(&self->reason, reason);
}

bool measurement_may_be_crowded_out(const measurement *self)
{
    return self->who->variant->traits.is_on_device && self->finished && self->status != STATUS_OK &&
           self->status != STATUS_WRONG && self->status != STATUS_TIMEOUT;
}

void measurement_reprieve(measurement *self)
{
    self->status = STATUS_OK;
    self->finished = false;
    free(self->reason);
    self->reason = NULL;
}

/* `check` excuses a library's non-fatal caveats unless --strict is given. They cannot be declared,
 * since they change with the library's version and the CPU. */
const caveat *measurement_forbidden_caveat(const measurement *self)
{
    const method *how = self->run->method;
    bool is_strict =
        how->is_strict || (how->mode != MODE_TIME && !self->who->variant->traits.is_library);
    return caveats_first_undeclared(&self->caveats, !is_strict);
}

static void take_note(measurement *self, const reply *answer)
{
    self->max_error = fmax(self->max_error, answer->max_error);
    self->transfer_seconds = fmin(self->transfer_seconds, answer->transfer_seconds);
    if (answer->packed_bytes > 0) {
        self->packing_seconds = answer->packing_seconds;
        self->packed_bytes = answer->packed_bytes;
    }
    keep_text(&self->warning, answer->warning);
    self->clues = answer->clues;
    if (*answer->trouble.text)
        self->run->mishaps->trouble = answer->trouble;
}

/* Returns NULL if the request fails, the measurement has failed already, or the run is cut
 * short. */
static const reply *ask(measurement *self, request asked, const text_list *texts, double seconds)
{
    mishaps *so_far = self->run->mishaps;
    if (self->status != STATUS_OK || run_is_cut_short(so_far))
        return NULL;
    if (self->run->watcher)
        self->run->watcher->on_variant(self->run->watcher->context, self->who->variant->name);
    const reply *answer = worker_ask(self->worker, asked, texts, seconds);
    if (run_is_cut_short(so_far))
        return NULL;
    take_note(self, answer);
    if (asked.kind == ASK_OPEN)
        keep_text(&self->impl, answer->impl);
    if (answer->status == STATUS_OK)
        return answer;
    if (answer->clues.symptom == SYMPTOM_MACHINE && !self->has_large_stacks)
        failure_set(&so_far->fault, "%.1000s", answer->reason);
    else
        measurement_drop_out(self, answer->status, answer->reason);
    return NULL;
}

bool measurement_launch(measurement *self, int near, bool for_timing)
{
    const candidate *who = self->who;
    const problem_run *in = self->run;
    if (run_is_cut_short(in->mishaps))
        return false;
    if (who->variant->file && !who->variant->file->object) {
        measurement_drop_out(self, STATUS_ERROR, who->variant->file->reason);
        return false;
    }
    if (who->variant->optional && who->variant->traits.is_slow &&
        in->problem.flops > MOST_FLOPS_OF_THE_SLOW) {
        measurement_drop_out(self, STATUS_UNSUPPORTED,
                             "it is slow at this size, so it runs only if --variant names it");
        return false;
    }

    bool on_host = !who->variant->traits.is_on_device;
    worker_config config = method_worker(in->method, who, near);
    config.is_timed = for_timing;
    config.has_large_stacks = self->has_large_stacks;
    self->worker = worker_start(&config, on_host, !for_timing && !in->is_aside);
    return ask(self, (request){.kind = ASK_LOAD}, NULL, ANSWER_SECONDS);
}

static bool open_problem(measurement *self, const char *dump_folder)
{
    const problem_run *in = self->run;
    text_list texts = {0};
    text_list_add(&texts, in->problem.text);
    text_list_add(&texts, self->told ? self->told : in->problem.text);
    text_list_add(&texts, self->answers ? self->answers : "");
    text_list_add(&texts, dump_folder);
    text_list_add(&texts, self->who->dump_name);
    const text_list *inputs = &in->method->inputs;
    for (size_t i = 0; i < inputs->count; i++)
        text_list_add(&texts, inputs->items[i]);

    request asked = {.kind = ASK_OPEN, .conditions = self->conditions};
    asked.conditions.leeway = self->caveats.leeway;
    const reply *answer = ask(self, asked, &texts, ANSWER_SECONDS);
    text_list_free(&texts);
    if (!answer)
        return false;
    self->timeout = answer->timeout;
    if (!self->verified) /* later launches may find a driver's cache warm */
        self->setup_seconds = answer->setup_seconds;
    return true;
}

bool measurement_open(measurement *self)
{
    return open_problem(self, "");
}

/* If this problem has shown a forbidden caveat, the dump of that trial must not be overwritten. */
static bool dumps(const measurement *self)
{
    const problem_run *in = self->run;
    const caveat *found = measurement_forbidden_caveat(self);
    bool has_shown_it = found && strcmp(found->problem, in->problem.text) == 0;
    return in->method->dump_folder && !in->is_aside && !has_shown_it;
}

/* A definition need not make sense at a size of 2 or less: one element has no variance, say. */
static bool is_degenerate(const problem *of)
{
    text_list names = text_split(of->op->size_names, " ");
    bool any = false;
    for (size_t i = 0; i < names.count; i++)
        any |= problem_get(of, names.items[i]) <= 2;
    text_list_free(&names);
    return any;
}

/* If an op file gives no answers for a problem, the run ends. A problem that tbench made up is
 * skipped instead, if it is run on the side or is a degenerate edge case. */
static bool find_answers(measurement *self)
{
    const problem_run *in = self->run;
    const method *how = in->method;
    failure why;
    if (!how->definition || self->answers)
        return true;
    answers_state state =
        definition_answer(how->definition, in->problem.text, &how->inputs, &self->answers, &why);
    if (state == ANSWERS_READY || run_is_cut_short(in->mishaps))
        return state == ANSWERS_READY;
    bool is_harmless = state == ANSWERS_USELESS && is_degenerate(&in->problem);
    if (!in->is_aside && !(how->mode == MODE_BATTERY && is_harmless)) {
        in->mishaps->fault = why;
        return false;
    }
    if (!is_harmless)
        definition_note_skipped(how->definition, &why);
    self->clues.declined = false;
    measurement_drop_out(self, STATUS_UNSUPPORTED, why.text);
    return false;
}

bool measurement_verify(measurement *self)
{
    const problem_run *in = self->run;
    if (!find_answers(self))
        return false;
    char *folder =
        dumps(self) ? text_format("%s/%zu", in->method->dump_folder, in->number) : text_copy("");
    bool opened = open_problem(self, folder);
    free(folder);
    const reply *answer =
        opened ? ask(self, (request){.kind = ASK_VERIFY}, NULL, ANSWER_SECONDS) : NULL;
    if (answer)
        self->call_seconds = answer->seconds;
    self->verified = answer;
    return answer;
}

/* Noise only ever slows a call, so a much slower figure than the last is not believed at once. */
static void revise_call_seconds(measurement *self, double seconds)
{
    double most = self->conditions.on_fresh_data ? INFINITY : 2 * self->call_seconds;
    self->call_seconds = fmax(fmin(seconds, most), 1e-9);
}

/* Once there are samples, they tell more than a new worker's first calls, which may generate code
 * or fill tables. */
bool measurement_start(measurement *self, unsigned launch)
{
    request asked = {
        .kind = ASK_START, .seconds = self->call_seconds, .launch = launch, .digest = self->digest};
    const reply *answer = ask(self, asked, NULL, ANSWER_SECONDS);
    if (answer && self->seconds.count == 0)
        revise_call_seconds(self, answer->seconds);
    return answer;
}

bool measurement_take_turn(measurement *self, size_t warm_up_calls, size_t calls, double seconds,
                           const reply **answer)
{
    request asked = {.kind = ASK_TURN,
                     .seconds = 4 * seconds + 0.02,
                     .calls = calls,
                     .warm_up_calls = warm_up_calls};
    /* One call may take its whole timeout, and the rest ten times what they are allowed. */
    double others = warm_up_calls + calls > 1 ? 10 * asked.seconds : 0;
    *answer = ask(self, asked, NULL, self->timeout + others);
    if (*answer)
        revise_call_seconds(self, (*answer)->seconds);
    return *answer;
}

bool measurement_finish(measurement *self, bool audits)
{
    double usual = self->seconds.count ? series_quantile(&self->seconds, 0.5) : self->call_seconds;
    request asked = {.kind = ASK_FINISH, .seconds = usual, .audits = audits};
    const reply *answer = ask(self, asked, NULL, ANSWER_SECONDS);
    if (answer) {
        self->digest = answer->digest;
        self->memory_nodes = answer->memory_nodes;
        if (answer->threads_used > self->threads_used)
            self->threads_used = answer->threads_used;
    }
    return answer;
}

bool measurement_check(measurement *self)
{
    const problem_run *in = self->run;
    const reply *answer;
    if (!measurement_verify(self) || !measurement_start(self, 0))
        return false;
    double budget = STAMINA_SECONDS / (double)in->method->problem_count;
    double affordable = budget / self->call_seconds;
    size_t calls = (size_t)fmax(fmin(affordable, MANY_CALLS), fmin(10 * affordable, FEW_CALLS));
    if (calls == 0 && self->call_seconds >= SLOW_CALL_SECONDS)
        calls = 1; /* measurement_start skips its calls for so slow a kernel */
    /* The output is judged only at the end of a turn, so the first few turns are single calls. */
    for (size_t turn = 1; calls > 0; turn++) {
        size_t part = turn < STAMINA_TURNS && in->method->mode != MODE_BATTERY ? 1 : calls;
        double seconds = fmax(budget, (double)part * self->call_seconds);
        if (!measurement_take_turn(self, part - 1, 1, seconds, &answer))
            return false;
        calls -= part;
    }
    self->finished |= measurement_finish(self, false);
    return self->finished && self->status == STATUS_OK;
}
