#include "cli/verdict.h"

#include "harness/load/registry.h"
#include "harness/run/foresee.h"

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

/* The variant's first result if it ran on no problem; otherwise NULL. */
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

/* Whether the variant can run nothing in any of the jobs that have it. */
static bool will_be_idle(const plan *of, const char *name, failure *why)
{
    for (const job *in = of->jobs; in < of->jobs + of->job_count; in++)
        for (size_t i = 0; i < in->variant_count; i++)
            if (strcmp(in->variants[i].name, name) == 0 &&
                !foresee_idleness(in, &in->variants[i], why))
                return false;
    return true;
}

text_list verdict_foretell(const invocation *call, const plan *ready)
{
    text_list asked = {0}, told = {0};
    const method *how = &ready->method;
    bool is_needed =
        how->mode != MODE_BATTERY && !how->in_process && !how->is_tuning && !how->is_grading;
    for (const job *in = ready->jobs; is_needed && in < ready->jobs + ready->job_count; in++)
        for (const variant_info *each = in->variants; each < in->variants + in->variant_count;
             each++) {
            bool is_alone =
                in->variant_count == 1 && ready->job_count == 1; /* the run will say so at once */
            failure why;
            if (is_alone || !was_named(call, each) || text_list_has(&asked, each->name))
                continue;
            text_list_add(&asked, each->name);
            if (will_be_idle(ready, each->name, &why)) {
                complain(&why);
                text_list_add(&told, each->name);
            }
        }
    text_list_free(&asked);
    return told;
}

static const result *first_named_idler(const invocation *call, const plan *done, const report *of)
{
    for (const job *in = done->jobs; in < done->jobs + done->job_count; in++)
        for (size_t i = 0; i < in->variant_count; i++) {
            const char *name = in->variants[i].name;
            const result *row = was_named(call, &in->variants[i]) ? never_ran(of, name) : NULL;
            if (row)
                return row;
        }
    return NULL;
}

/* In a tuning, some candidates may fail. The command fails only if a search found no right one. */
static bool has_failure(const report *of)
{
    for (size_t i = 0; i < of->tuning_count; i++)
        if (!of->tunings[i].params)
            return true;
    for (size_t i = 0; of->tuning_count == 0 && i < of->result_count; i++)
        if (status_is_failure(of->results[i].status))
            return true;
    return false;
}

exit_status verdict(const invocation *call, const plan *done, const report *of, exit_status of_gate,
                    const text_list *foretold)
{
    if (!of->run.complete)
        return EXIT_INTERRUPTED;
    if (has_failure(of))
        return EXIT_WRONG;
    const result *idler = first_named_idler(call, done, of);
    if (idler && !text_list_has(foretold, idler->variant)) {
        failure why;
        failure_set(&why, "%s is %s: %s", idler->variant, status_name(idler->status),
                    idler->reason);
        complain(&why);
    }
    return idler ? EXIT_USAGE : of_gate;
}
