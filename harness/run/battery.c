#include "harness/run/battery.h"

#include <math.h>
#include <stdlib.h>

#include "harness/machine/affinity.h"
#include "harness/machine/clock.h"
#include "harness/run/inquiry/classify.h"
#include "harness/run/inquiry/diagnose.h"
#include "harness/run/inquiry/examine.h"

static entrant try_case(battery *self, const heat *in)
{
    entrant own = entrant_for(self->who, in);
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
    const contestant *who;
    const heat *beside;
    worker *worker; /* of its own, so that these questions are no part of the history */
} interview;

/* A kernel that fails at the very question has not declined. */
static bool takes(void *context, const char *text)
{
    interview *self = context;
    heat aside = heat_aside(self->beside, text);
    entrant own = entrant_for(self->who, &aside);
    own.worker = self->worker;
    bool is_taken =
        (own.worker || entrant_launch(&own, affinity_current_cpu(), false)) && entrant_open(&own);
    self->worker = NULL;
    if (entrant_has_failed(&own)) {
        is_taken = true;
    } else {
        self->worker = own.worker;
        own.worker = NULL;
    }
    entrant_free(&own);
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

/* NULL if there is none, or if it has had that one or will. */
static char *case_in_place_of(battery *self, const heat *in)
{
    interview asking = {self->who, in, NULL};
    char *text = fit_case(&self->fitter, in->problem.text, takes, &asking);
    worker_end(asking.worker);
    if (text && !text_list_has(&self->fitted, text) && !is_listed(&in->job->problems, text)) {
        text_list_add(&self->fitted, text);
        return text;
    }
    free(text);
    return NULL;
}

entrant battery_try(battery *self, heat *in)
{
    const contestant *who = self->who;
    entrant own = try_case(self, in);
    self->declined += own.status == STATUS_UNSUPPORTED;
    /* Only its `prepare` and its requires= can mind a size. */
    bool minds_sizes = who->file && (!who->is_short_form || who->file->requirement);
    char *other = own.clues.declined && minds_sizes ? case_in_place_of(self, in) : NULL;
    if (!other)
        return own;
    entrant_free(&own);
    heat_set_problem(in, other);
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

/* The job with all the op's edge cases, whatever problems its options ask for. A packed function
 * cannot decline, so for it only the sizes change. */
static job job_of_edge_cases(const job *given)
{
    job all = *given;
    all.options = (settings){0};
    all.problems = (problem_list){0};
    settings_override(&all.options, &given->options);
    settings_remove(&all.options, "input");
    if (!settings_get(&all.options, "packed")) {
        settings_remove(&all.options, "dtype");
        settings_remove(&all.options, "layout");
        for (const op_option *option = given->op->options; option->name; option++)
            settings_remove(&all.options, option->name);
    }
    failure why;
    selection_edge_cases(all.op, &all.options, &all.problems, &why);
    return all;
}

static void note_failure(battery *self, entrant *failed, double *spent)
{
    if (self->caveats.of[CAVEAT_SIZES].problem || failed->caveats.of[CAVEAT_ACCURACY].problem)
        return;
    diagnose(failed, &self->history, spent);
    classify_as(CAVEAT_SIZES, "it is not right on every problem that it takes", "requires=", failed,
                failed->reason, &self->caveats);
}

caveats battery_search(const contestant *who, const heat *beside, double seconds, double *spent)
{
    job all = job_of_edge_cases(beside->job);
    battery self = {.who = who};
    double start = clock_now(), end = start + seconds;
    for (size_t i = 0;
         i < all.problems.count && clock_now() < end && !run_is_cut_short(beside->mishaps); i++) {
        heat current = heat_aside(beside, all.problems.items[i].text);
        current.job = &all;
        entrant own = battery_try(&self, &current);
        if (entrant_has_failed(&own)) {
            note_failure(&self, &own, spent);
            end = fmin(end, start + SEARCH_SECONDS); /* the rest may all hang */
        }
        entrant_free(&own);
        problem_free(&current.problem);
    }
    caveats found = self.caveats;
    self.caveats = (caveats){0};
    battery_free(&self);
    problem_list_free(&all.problems);
    settings_free(&all.options);
    return found;
}
