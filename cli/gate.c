#include "cli/gate.h"

#include <math.h>

#include "harness/report/figures.h"

/* From best to worst. The run gets the worst of its results' verdicts. */
typedef enum { GATE_PASS, GATE_UNSURE, GATE_SLOWER, GATE_LESS_GENERAL, GATE_WRONG } gate_verdict;

static const struct {
    const char *name;
    exit_status status;
} verdicts[] = {{"pass", EXIT_RIGHT},
                {"could not tell", EXIT_RIGHT},
                {"slower", EXIT_SLOWER},
                {"less general", EXIT_WRONG},
                {"wrong", EXIT_WRONG}};

static bool is_users(const plan *done, const result *row)
{
    for (const job *in = done->jobs; in < done->jobs + done->job_count; in++)
        for (size_t i = 0; i < in->variant_count; i++)
            if (variant_is_kernel(&in->variants[i]) &&
                strcmp(in->variants[i].name, row->variant) == 0)
                return true;
    return false;
}

/* A problem's results are adjacent in the report, and only the timed ones name the baseline. */
static const result *baseline_of(const report *of, const result *row)
{
    const result *first = row, *end = row;
    while (first > of->results && strcmp(first[-1].problem, row->problem) == 0)
        first--;
    while (end < of->results + of->result_count && strcmp(end->problem, row->problem) == 0)
        end++;
    const char *name = NULL;
    for (const result *each = first; each < end; each++)
        name = name ? name : each->baseline;

    const result *found = NULL;
    for (const result *each = first; name && each < end; each++)
        if (each->status == STATUS_OK && strcmp(each->variant, name) == 0 &&
            (!found || each->threads == row->threads))
            found = each;
    return found;
}

static bool is_as_general(const result *row, const result *baseline, failure *why)
{
    if (row->status == STATUS_UNSUPPORTED)
        return fail(why, "%s declines %s, which %s takes", row->variant, row->problem,
                    baseline->variant);
    for (size_t i = 0; i < row->caveat_count; i++)
        if (!result_has_caveat(baseline, row->caveats[i].kind))
            return fail(why, "%s has a caveat that %s has not: %s", row->variant, baseline->variant,
                        row->caveats[i].kind);
    return true;
}

static gate_verdict judge_speed(const result *row, double limit, failure *note)
{
    const estimate *speedup = &row->speedup;
    double least = 1 / (1 + limit);
    if (speedup->low >= least)
        return GATE_PASS;
    failure who;
    failure_set(&who, "%s%s%s", row->variant, *row->params ? " " : "", row->params);
    if (speedup->high < least) {
        failure_set(note, "%s is %.1f%% slower than %s (at least %.1f%%) on %s", who.text,
                    100 / speedup->value - 100, row->baseline, 100 / speedup->high - 100,
                    row->problem);
        return GATE_SLOWER;
    }
    if (isnan(speedup->high))
        failure_set(note, "could not tell if %s is slower on %s: no baseline was timed beside it",
                    who.text, row->problem);
    else
        failure_set(note,
                    "could not tell if %s is over %g%% slower than %s on %s: its speed-up is %s "
                    "(%s). --precision narrows that interval",
                    who.text, 100 * limit, row->baseline, row->problem,
                    figure_of_ratio(speedup->value).text, figure_of_interval(*speedup).text);
    return GATE_UNSURE;
}

/* However fast it is, a user's kernel fails if it supports less than the baseline does. */
static gate_verdict judge_result(const plan *done, const report *of, const result *row,
                                 double limit, failure *note)
{
    bool is_in_doubt = row->caveat_count > 0 || row->status == STATUS_UNSUPPORTED;
    const result *baseline = is_in_doubt && is_users(done, row) ? baseline_of(of, row) : NULL;
    if (status_is_failure(row->status))
        return GATE_WRONG;
    if (baseline && !is_as_general(row, baseline, note))
        return GATE_LESS_GENERAL;
    return row->status == STATUS_OK ? judge_speed(row, limit, note) : GATE_PASS;
}

exit_status gate_judge(const plan *done, report *of, double limit)
{
    if (isnan(limit))
        return EXIT_RIGHT;
    gate_verdict worst = of->run.complete ? GATE_PASS : GATE_UNSURE;
    for (result *row = of->results; row && row < of->results + of->result_count; row++) {
        failure note = {""};
        gate_verdict own = judge_result(done, of, row, limit, &note);
        if (own != GATE_PASS || row->status == STATUS_OK)
            row->gate = text_copy(verdicts[own].name);
        if (*note.text && !text_list_has(&of->gate.notes, note.text))
            text_list_add(&of->gate.notes, note.text);
        worst = own > worst ? own : worst;
    }
    of->gate.verdict = text_copy(verdicts[worst].name);
    of->gate.limit = limit;
    return verdicts[worst].status;
}

bool gate_check_plan(const plan *of, double limit, failure *why)
{
    for (const job *in = of->jobs; in < of->jobs + of->job_count; in++)
        for (const candidate *who = in->candidates; who < in->candidates + in->candidate_count;
             who++)
            if (!who->tuned_for &&
                (strcmp(who->variant->name, in->candidates->variant->name) != 0 ||
                 strcmp(who->params, in->candidates->params) != 0))
                return true;
    return isnan(limit) ||
           fail(why, "--fail-slower needs a second variant or kernel to compare with");
}
