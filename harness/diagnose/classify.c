#include "harness/diagnose/classify.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "harness/diagnose/experiment.h"
#include "harness/machine/clock.h"
#include "harness/measure/reproduce.h"

#define LOOSEST_TOLERANCE 1e-2 /* beyond which an answer is not inaccurate, but wrong */
#define NARROWING_SECONDS 2.0

enum { NARROWEST_VECTOR = 16, WIDEST_VECTOR = 64 };

void classify_as(caveat_kind kind, const char *finding, const char *key, const measurement *failed,
                 const char *reason, caveats *into)
{
    const problem *of = &failed->run->problem;
    caveat found = {text_copy(finding), of->text, problem_cost(of), reproducing_command(failed),
                    kind == CAVEAT_ACCURACY || failed->has_race};
    if (failed->who->variant->file && !failed->has_race)
        text_append(&found.detail, " (declare %s)", key);
    text_append(&found.detail, "; on %s: %s", of->text, reason);
    caveats_add(into, kind, &found);
    free(found.detail);
    free(found.reproduce);
}

static leeway widest(leeway had)
{
    had.alignment = had.alignment > WIDEST_VECTOR ? had.alignment : WIDEST_VECTOR;
    had.finite = had.normal = true;
    return had;
}

/* Resets one kind of leeway in `given` to its value in `had`. Returns whether that changed it. */
static bool withdraw(caveat_kind kind, const leeway *had, leeway *given)
{
    leeway before = *given;
    given->alignment = kind == CAVEAT_ALIGNMENT ? had->alignment : given->alignment;
    given->finite = kind == CAVEAT_SPECIAL_VALUES ? had->finite : given->finite;
    given->normal = kind == CAVEAT_SUBNORMALS ? had->normal : given->normal;
    return given->alignment != before.alignment || given->finite != before.finite ||
           given->normal != before.normal;
}

/* Alignment moves an operand away from its guard page, and must not excuse an overrun. */
static bool could_be_caveat(const outcome *seen)
{
    symptom sign = seen->clues.symptom;
    return (seen->status == STATUS_WRONG || seen->status == STATUS_CRASHED) &&
           sign != SYMPTOM_OUT_OF_BOUNDS && sign != SYMPTOM_STACK && sign != SYMPTOM_EXPLAINED;
}

static bool repeats(const experiment *test, const outcome *seen)
{
    outcome again = experiment_run(test);
    return outcomes_fail_alike(seen, &again);
}

static void narrow_alignment(experiment *passing, size_t had)
{
    for (experiment test = *passing;; *passing = test) {
        size_t half = test.conditions.leeway.alignment /= 2;
        if (half < NARROWEST_VECTOR || half <= had || !experiment_passes(&test))
            return;
    }
}

static void note(measurement *failed, caveat_kind kind, const outcome *without)
{
    size_t bytes = failed->caveats.leeway.alignment;
    char needs[64], align[32];
    snprintf(needs, sizeof needs, "it needs operands at multiples of %zu bytes", bytes);
    snprintf(align, sizeof align, "align=%zu", bytes);
    const char *const texts[CAVEAT_KINDS][2] = {
        [CAVEAT_ALIGNMENT] = {needs, align},
        [CAVEAT_SPECIAL_VALUES] = {"it mishandles NaN, infinity or overflow", "values=finite"},
        [CAVEAT_SUBNORMALS] =
            {without->clues.flushes
                 ? "it has the CPU flush subnormals to zero, as -ffast-math and -Ofast do"
                 : "it flushes or misreads subnormals",
             "values=normal"},
    };
    classify_as(kind, texts[kind][0], texts[kind][1], failed, without->reason.text,
                &failed->caveats);
}

/* Withdraws each kind of leeway in turn, and notes a caveat for each that the kernel needs. */
static bool find_needed_leeway(measurement *failed, experiment passing)
{
    const leeway had = failed->caveats.leeway;
    outcome without[CAVEAT_KINDS] = {0};
    bool any = false;
    for (caveat_kind kind = CAVEAT_ALIGNMENT; kind <= CAVEAT_SUBNORMALS; kind++) {
        experiment test = passing;
        if (!withdraw(kind, &had, &test.conditions.leeway))
            continue;
        without[kind] = experiment_run(&test);
        if (without[kind].passed)
            passing = test;
        else if (could_be_caveat(&without[kind]) && repeats(&test, &without[kind]))
            any = true;
        else
            return false;
    }
    if (without[CAVEAT_ALIGNMENT].failed)
        narrow_alignment(&passing, had.alignment);

    failed->caveats.leeway = passing.conditions.leeway;
    for (caveat_kind kind = 0; kind < CAVEAT_KINDS; kind++)
        if (without[kind].failed)
            note(failed, kind, &without[kind]);
    return any;
}

/* A kernel that fails on whole numbers has lost a term, however small that is beside the rest. */
static void find_tolerance(measurement *failed, experiment test, const outcome *seen)
{
    if (seen->status != STATUS_WRONG || !could_be_caveat(seen) || seen->clues.data == DATA_EXACT)
        return;
    double enough = 0, end = clock_now() + NARROWING_SECONDS;
    for (int digits = 0; clock_now() < end; digits++) {
        test.conditions.leeway.tolerance = LOOSEST_TOLERANCE / pow(10, digits);
        if (!experiment_passes(&test))
            break;
        enough = test.conditions.leeway.tolerance;
        if (enough < DBL_EPSILON) /* so the cause is a zero's sign or a tie, not accuracy */
            return;
    }
    if (enough == 0)
        return;
    char finding[80], key[32];
    snprintf(finding, sizeof finding, "it is accurate only to %g of the output's largest value",
             enough);
    snprintf(key, sizeof key, "tolerance=%g", enough);
    classify_as(CAVEAT_ACCURACY, finding, key, failed, seen->reason.text, &failed->caveats);
}

/* No leeway changes the user's files, nor the whole numbers that are copied to a device. */
static bool could_leeway_matter(const measurement *failed)
{
    data_kind data = failed->clues.data;
    return !failed->verified && data != DATA_GIVEN &&
           !(data == DATA_EXACT && failed->who->variant->traits.is_on_device);
}

bool classify(measurement *failed)
{
    outcome first = outcome_of(failed);
    if (failed->run->method->in_process || !could_be_caveat(&first) || !could_leeway_matter(failed))
        return false;
    experiment same = experiment_on(failed), lenient = same;
    lenient.conditions.leeway = widest(same.conditions.leeway);
    outcome best = experiment_run(&lenient);
    if (best.status == STATUS_UNSUPPORTED) { /* a batch that cannot be aligned */
        withdraw(CAVEAT_ALIGNMENT, &same.conditions.leeway, &lenient.conditions.leeway);
        best = experiment_run(&lenient);
    }
    if (best.passed)
        return repeats(&same, &first) && find_needed_leeway(failed, lenient);
    find_tolerance(failed, lenient, &best);
    return false;
}
