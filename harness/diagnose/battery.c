#include "harness/diagnose/battery.h"

#include <math.h>
#include <stdlib.h>

#include "harness/diagnose/classify.h"
#include "harness/diagnose/diagnose.h"
#include "harness/diagnose/examine.h"
#include "harness/machine/affinity.h"
#include "harness/machine/clock.h"
#include "harness/problem/spelling.h"

static measurement try_case(battery *self, const problem_run *in)
{
    measurement own = measurement_for(self->who, in);
    caveats_merge(&own.caveats, &self->caveats);
    own.worker = self->worker;
    if (!self->worker)
        text_list_free(&self->history);
    if (examine(&own, self->in_full))
        text_list_free(&self->history);
    if (own.status == STATUS_OK)
        text_list_add(&self->history, in->problem.text);
    caveats_merge(&self->caveats, &own.caveats);
    self->worker = own.worker;
    own.worker = NULL;
    return own;
}

typedef struct {
    const candidate *who;
    const problem_run *beside;
    worker_handle *worker; /* a separate one, to keep these questions out of the history */
} interview;

/* Whether the kernel accepts the problem. A failure while it prepares does not count as
 * declining. */
static bool takes(void *context, const char *text)
{
    interview *self = context;
    problem_run aside = problem_run_aside(self->beside, text);
    measurement own = measurement_for(self->who, &aside);
    own.worker = self->worker;
    bool is_taken = (own.worker || measurement_launch(&own, affinity_current_cpu(), false)) &&
                    measurement_open(&own);
    self->worker = NULL;
    if (measurement_has_failed(&own)) {
        is_taken = true;
    } else {
        self->worker = own.worker;
        own.worker = NULL;
    }
    measurement_free(&own);
    problem_free(&aside.problem);
    return is_taken;
}

static bool is_listed(const problem_list *cases, const char *text)
{
    for (size_t i = 0; i < cases->count; i++)
        if (strcmp(cases->items[i].text, text) == 0)
            return true;
    return false;
}

/* A similar case that the kernel accepts. NULL if there is none, or the battery has it already. */
static char *case_in_place_of(battery *self, const problem_run *in)
{
    if (self->who->variant->traits.is_on_device) { /* a device may allow only one worker */
        worker_end(self->worker);
        self->worker = NULL;
    }
    interview asking = {self->who, in, NULL};
    char *text = fit_case(&self->fitter, in->problem.text, takes, &asking);
    worker_end(asking.worker);
    if (text && !text_list_has(&self->fitted, text) && !is_listed(self->cases, text)) {
        text_list_add(&self->fitted, text);
        return text;
    }
    free(text);
    return NULL;
}

static size_t count_separators(const char *size)
{
    size_t count = 0;
    for (; *size; size++)
        count += *size == 'x' || *size == ':';
    return count;
}

/* Whether a submission that declines this case loosens its task: the case differs from the task's
 * problem in nothing but its lengths. */
static bool shirks(const candidate *who, const problem_run *in)
{
    if (!in->task || keys_get(&who->variant->file->keys, "requires"))
        return false;
    char *resized = problem_respell(in->problem.text, "size", in->task->size);
    bool is_like = resized && strcmp(resized, in->task->text) == 0 &&
                   count_separators(in->problem.size) == count_separators(in->task->size);
    free(resized);
    return is_like;
}

measurement battery_try(battery *self, problem_run *in)
{
    const candidate *who = self->who;
    measurement own = try_case(self, in);
    self->declined += own.status == STATUS_UNSUPPORTED;
    if (own.clues.declined && shirks(who, in)) {
        char *reason =
            text_format("it declines this size (%s), and only the task can allow that", own.reason);
        free(own.reason);
        own.reason = reason;
        own.status = STATUS_WRONG;
        own.clues.symptom = SYMPTOM_EXPLAINED;
        return own;
    }
    /* Only a kernel with a `prepare` of its own or a requires= can decline a size. */
    bool minds_sizes = who->variant->file &&
                       (!who->variant->traits.is_short_form || who->variant->file->expressions);
    char *other = own.clues.declined && minds_sizes ? case_in_place_of(self, in) : NULL;
    if (!other)
        return own;
    measurement_free(&own);
    problem_run_set_problem(in, other);
    free(other);
    return try_case(self, in);
}

void battery_free(battery *self)
{
    worker_end(self->worker);
    caveats_free(&self->caveats);
    fitter_free(&self->fitter);
    text_list_free(&self->history);
    text_list_free(&self->fitted);
}

static void note_failure(battery *self, measurement *failed, double *spent)
{
    if (self->caveats.of[CAVEAT_SIZES].problem || failed->caveats.of[CAVEAT_ACCURACY].problem)
        return;
    diagnose(failed, &self->history, spent);
    classify_as(CAVEAT_SIZES, "it is not right on every problem that it takes", "requires=", failed,
                failed->reason, &self->caveats);
}

caveats battery_search(const candidate *who, const problem_run *beside, double seconds,
                       double *spent)
{
    method without_files = *beside->method;
    without_files.inputs = (text_list){0};
    const problem_list *cases = &beside->method->edge_cases;
    battery self = {.who = who, .cases = cases};
    double start = clock_now(), end = start + seconds;
    for (size_t i = 0; i < cases->count && clock_now() < end && !run_is_cut_short(beside->mishaps);
         i++) {
        problem_run current = problem_run_aside(beside, cases->items[i].text);
        current.method = &without_files;
        current.task =
            beside->method->is_grading && variant_is_kernel(who->variant) ? &beside->problem : NULL;
        measurement own = battery_try(&self, &current);
        if (measurement_has_failed(&own)) {
            note_failure(&self, &own, spent);
            end = fmin(end, start + SEARCH_SECONDS); /* the rest may all hang */
        }
        measurement_free(&own);
        problem_free(&current.problem);
    }
    caveats found = self.caveats;
    self.caveats = (caveats){0};
    battery_free(&self);
    return found;
}
