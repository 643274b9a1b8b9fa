#include "cli/verdict.h"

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

/* A search may well meet candidates that fail. It has failed itself only if nothing was right. */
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

exit_status verdict(const invocation *call, const plan *done, const report *of, exit_status of_gate)
{
    failure why;
    if (!of->run.complete)
        return EXIT_INTERRUPTED;
    if (has_failure(of))
        return EXIT_WRONG;
    return check_named_ran(call, done, of, &why) ? of_gate : complain(&why);
}
