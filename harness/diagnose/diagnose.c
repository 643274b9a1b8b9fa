#include "harness/diagnose/diagnose.h"

#include <stdlib.h>

#include "harness/diagnose/mistakes.h"
#include "harness/machine/affinity.h"
#include "harness/machine/clock.h"
#include "harness/problem/spelling.h"

#define SLOW_COST 5e8 /* beyond which the op's default size stands in for a problem */

enum { REPEATS = 3 };

/* A kernel that is refused a thread dies, or goes on without that share of the work. */
static bool lacks_threads(const measurement *failed)
{
    const problem_run *in = failed->run;
    worker_config config = method_errand(in->method, failed->who->threads, affinity_current_cpu());
    reply answer = worker_ask_once(&config, false, (request){.kind = ASK_THREADS});
    if (answer.clues.symptom == SYMPTOM_MACHINE && !run_is_cut_short(in->mishaps))
        failure_set(&in->mishaps->fault, "%.1000s", answer.reason);
    return answer.clues.symptom == SYMPTOM_MACHINE;
}

typedef struct {
    int passes, failures;
    bool varies; /* from one failure to the next */
    outcome last_failure;
} tally;

static tally repeat(const experiment *test, double end)
{
    tally all = {0};
    for (int i = 0; i < REPEATS && (i == 0 || clock_now() < end); i++) {
        outcome seen = experiment_run(test);
        all.passes += seen.passed;
        if (!seen.failed)
            continue;
        /* Later failures tell how many calls there had been, which is never the same. */
        all.varies |=
            all.failures++ && !test->in_full && !outcomes_fail_alike(&seen, &all.last_failure);
        all.last_failure = seen;
    }
    return all;
}

static char *find_mistake(const experiment *failing, const outcome *seen, double end)
{
    char *found = NULL;
    for (size_t i = 0; !found && mistake_at(i) && clock_now() < end; i++)
        found = mistake_at(i)(failing, seen);
    return found;
}

static char *blame_threads(measurement *failed, const experiment *failing, bool comes_and_goes,
                           double end)
{
    experiment test = *failing;
    test.who.threads = 1;
    if (failing->who.threads == 1 || repeat(&test, end).passes < REPEATS)
        return NULL;
    failed->has_race = comes_and_goes;
    return text_format("it is right on one thread, %s",
                       comes_and_goes ? "and on more it does not do the same each time: a race"
                                      : "so look for a race, or at what each thread does");
}

static char *find_cause(measurement *failed, experiment same, const text_list *history, double end)
{
    tally again = repeat(&same, end);
    if (again.failures > 0) {
        char *found = again.passes == 0 ? find_mistake(&same, &again.last_failure, end) : NULL;
        return found ? found : blame_threads(failed, &same, again.passes > 0 || again.varies, end);
    }
    /* The timed calls are not repeated here, and passing at the default size proves nothing about
     * another size. */
    if (again.passes < REPEATS || same.problem != failed->run->problem.text ||
        (failed->verified && failed->run->method->mode == MODE_TIME))
        return NULL;

    same.history = history;
    if (history && history->count > 0 && repeat(&same, end).failures == REPEATS) {
        failed->needs_history = true;
        return text_copy("this case passes alone, and fails each time after the earlier ones, so "
                         "something is kept from earlier calls, or was damaged by them");
    }
    char *found = blame_threads(failed, &same, true, end);
    return found ? found : text_copy("it passed when it was tried again");
}

static bool is_open_question(const measurement *failed)
{
    symptom sign = failed->clues.symptom;
    return (failed->status == STATUS_WRONG || failed->status == STATUS_CRASHED) &&
           sign != SYMPTOM_EXPLAINED && sign != SYMPTOM_STACK &&
           !failed->caveats.of[CAVEAT_ACCURACY].problem;
}

void diagnose(measurement *failed, const text_list *history, double *spent)
{
    const problem_run *in = failed->run;
    const candidate *who = failed->who;
    if (!measurement_has_failed(failed) || in->method->in_process ||
        (who->variant->file && !who->variant->file->object))
        return;
    if (lacks_threads(failed)) {
        failed->finished = false;
        return;
    }
    /* These mistakes do not apply to a device, and each launch would build its kernels again. */
    if (*spent >= DIAGNOSIS_SECONDS || who->variant->traits.is_on_device)
        return;

    double start = clock_now();
    char *cause = mistake_in_signature(who, in), *quicker = NULL;
    if (!cause && problem_cost(&in->problem) > SLOW_COST && in->method->inputs.count == 0)
        quicker = problem_respell(in->problem.text, "size", in->problem.op->preset_size);
    if (!cause && is_open_question(failed)) {
        experiment same = experiment_on(failed);
        same.problem = quicker ? quicker : same.problem;
        cause = find_cause(failed, same, history, start + DIAGNOSIS_SECONDS - *spent);
    }
    if (cause && quicker && !run_is_cut_short(in->mishaps))
        text_append(&failed->reason, "; it fails at the size %s too, and there %s",
                    in->problem.op->preset_size, cause);
    else if (cause && !run_is_cut_short(in->mishaps))
        text_append(&failed->reason, "; %s", cause);
    free(cause);
    free(quicker);
    *spent += clock_now() - start;
}
