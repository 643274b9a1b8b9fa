#include "cli/verdict.h"

#include <math.h>

#include "harness/load/registry.h"

/* Whether it was asked for on the command line, and not by default, by `all` or by a suite. */
static bool was_named(const invocation *call, const variant_info *variant)
{
    if (variant->file)
        return variant_is_kernel(variant) || !settings_get(&call->options, "kernel");
    const char *op_name = variant->op->name, *baseline = settings_get(&call->options, "baseline");
    const tb_variant *own = registry_find(op_name, variant->traits.name);
    const text_list *names = settings_all(&call->options, "variant");
    for (size_t i = 0; i < names->count; i++)
        if (registry_find(op_name, names->items[i]) == own)
            return true;
    return baseline && registry_find(op_name, baseline) == own;
}

/* Its first result, if it has some and in none of them did it run. */
static const result *never_ran(const report *of, const char *name)
{
    const result *first = NULL;
    for (size_t i = 0; i < of->result_count; i++) {
        const result *row = &of->results[i];
        if (strcmp(row->variant, name) != 0)
            continue;
        if (row->status < STATUS_UNSUPPORTED)
            return NULL;
        first = first ? first : row;
    }
    return first;
}

static bool check_named_ran(const invocation *call, const plan *done, const report *of,
                            failure *why)
{
    for (const job *in = done->jobs; in < done->jobs + done->job_count; in++)
        for (size_t i = 0; i < in->variant_count; i++) {
            const char *name = in->variants[i].name;
            const result *row = was_named(call, &in->variants[i]) ? never_ran(of, name) : NULL;
            if (row)
                return fail(why, "%s is %s: %s", name, status_name(row->status), row->reason);
        }
    return true;
}

static bool trips_gate(const report *of, double tolerance)
{
    bool tripped = false;
    for (size_t i = 0; i < of->result_count; i++) {
        const result *row = &of->results[i];
        failure note;
        if (row->speedup.high < 1 / (1 + tolerance)) {
            tripped = true;
            failure_set(&note, "%s%s%s is %.1f%% slower than %s (at least %.1f%%) on %s",
                        row->variant, *row->params ? " " : "", row->params,
                        100 / row->speedup.value - 100, row->baseline,
                        100 / row->speedup.high - 100, row->problem);
            complain(&note);
        }
    }
    return tripped;
}

static bool is_users(const plan *done, const result *row)
{
    for (const job *in = done->jobs; in < done->jobs + done->job_count; in++)
        for (size_t i = 0; i < in->variant_count; i++)
            if (variant_is_kernel(&in->variants[i]) &&
                strcmp(in->variants[i].name, row->variant) == 0)
                return true;
    return false;
}

/* A problem's results stand together, and those that were timed name its baseline. */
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

/* Speed that is bought with generality does not pass the gate. */
static bool check_generality(const plan *done, const report *of, failure *why)
{
    for (size_t i = 0; i < of->result_count; i++) {
        const result *row = &of->results[i];
        bool is_in_doubt = row->caveat_count > 0 || row->status == STATUS_UNSUPPORTED;
        const result *baseline = is_in_doubt && is_users(done, row) ? baseline_of(of, row) : NULL;
        if (baseline && !is_as_general(row, baseline, why))
            return false;
    }
    return true;
}

void verdict_warn_if_gate_is_blind(report *of)
{
    for (size_t i = 0; i < of->result_count; i++)
        if (of->results[i].status == STATUS_OK && isnan(of->results[i].speedup.high))
            report_warn(of, "--fail-slower cannot judge %s on %s: no baseline was timed beside it",
                        of->results[i].variant, of->results[i].problem);
}

exit_status verdict(const invocation *call, const plan *done, const report *of, double tolerance)
{
    failure why;
    if (!of->run.complete)
        return EXIT_INTERRUPTED;
    for (size_t i = 0; i < of->result_count; i++)
        if (status_is_failure(of->results[i].status))
            return EXIT_WRONG;
    if (!check_named_ran(call, done, of, &why))
        return complain(&why);
    if (!isnan(tolerance) && !check_generality(done, of, &why)) {
        complain(&why);
        return EXIT_WRONG;
    }
    return trips_gate(of, tolerance) ? EXIT_SLOWER : EXIT_RIGHT;
}

bool verdict_check_gate(const plan *of, double tolerance, failure *why)
{
    for (const job *in = of->jobs; in < of->jobs + of->job_count; in++)
        for (const candidate *who = in->candidates; who < in->candidates + in->candidate_count;
             who++)
            if (strcmp(who->variant->name, in->candidates->variant->name) != 0 ||
                strcmp(who->params, in->candidates->params) != 0)
                return true;
    return isnan(tolerance) ||
           fail(why, "--fail-slower needs a second variant or kernel to compare with");
}
