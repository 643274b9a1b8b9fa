#include "harness/diagnose/experiment.h"

#include "harness/machine/affinity.h"

experiment experiment_on(const measurement *failed)
{
    experiment same = {.run = failed->run,
                       .who = *failed->who,
                       .conditions = failed->conditions,
                       .problem = failed->run->problem.text,
                       .in_full = failed->verified};
    same.conditions.leeway = failed->caveats.leeway;
    same.conditions.on_fresh_data = false;
    return same;
}

outcome outcome_of(const measurement *own)
{
    outcome seen = {.passed = own->status == STATUS_OK && !run_is_cut_short(own->run->mishaps),
                    .failed = measurement_has_failed(own),
                    .status = own->status,
                    .clues = own->clues};
    failure_set(&seen.reason, "%s", own->reason ? own->reason : "");
    return seen;
}

/* Launches a worker into *kept, unless there is one already. */
static outcome try_problem(const experiment *self, const char *text, bool in_full,
                           worker_handle **kept)
{
    problem_run aside = problem_run_aside(self->run, text);
    measurement own = measurement_for(&self->who, &aside);
    own.conditions = self->conditions;
    own.caveats.leeway = self->conditions.leeway;
    own.told = self->told;
    own.has_large_stacks = self->has_large_stacks;
    own.worker = *kept;
    if (own.worker || measurement_launch(&own, affinity_current_cpu(), false))
        (void)(in_full ? measurement_check(&own) : measurement_verify(&own));

    outcome seen = outcome_of(&own);
    *kept = own.worker;
    own.worker = NULL;
    measurement_free(&own);
    problem_free(&aside.problem);
    return seen;
}

outcome experiment_run(const experiment *self)
{
    worker_handle *kept = NULL;
    bool is_ready = true;
    /* Replays the earlier cases as they first ran: a search for caveats only verifies them. */
    for (size_t i = 0; is_ready && self->history && i < self->history->count; i++)
        is_ready = try_problem(self, self->history->items[i], !self->run->is_aside, &kept).passed;
    outcome seen = is_ready ? try_problem(self, self->problem, self->in_full, &kept) : (outcome){0};
    worker_end(kept);
    return seen;
}

bool outcomes_fail_alike(const outcome *a, const outcome *b)
{
    return a->failed && b->failed && a->clues.trial == b->clues.trial &&
           strcmp(a->reason.text, b->reason.text) == 0;
}
