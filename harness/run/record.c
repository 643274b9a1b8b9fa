#include "harness/run/record.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/machine/cpu.h"

static void add_option(char **command, const char *key, const char *value)
{
    char *quoted = text_for_shell(value);
    text_append(command, " --%s %s", key, quoted);
    free(quoted);
}

static void copy_option(char **command, const settings *options, const char *key)
{
    const text_list *values = settings_all(options, key);
    for (size_t i = 0; i < values->count; i++)
        add_option(command, key, values->items[i]);
}

static void name_problem(char **command, const heat *in)
{
    const settings *options = &in->job->options;
    if (!settings_get(options, "input")) {
        add_option(command, "problem", in->problem.text);
        return;
    }
    /* The files give the size, and the rest of the problem is spelled as options. */
    copy_option(command, options, "input");
    text_list words = text_split(in->problem.text, " ");
    for (size_t i = 2; i < words.count; i++)
        text_append(command, " --%s", words.items[i]);
    text_list_free(&words);
}

static void name_contestant(char **command, const heat *in, const contestant *who)
{
    const settings *options = &in->job->options;
    if (who->variant) {
        add_option(command, "variant", who->variant->name);
        copy_option(command, options, "library");
    } else {
        add_option(command, "kernel", who->file->path);
        copy_option(command, options, "cflags");
        copy_option(command, options, "packed");
    }
    text_list params = text_split(who->params, " ");
    for (size_t i = 0; i < params.count; i++) {
        const char *param = params.items[i];
        if (*param && strncmp(param, "isa=", 4) != 0 && strncmp(param, "cache=", 6) != 0)
            add_option(command, "param", param);
    }
    text_list_free(&params);
    text_append(command, " --threads %d", who->threads);
    if (who->isa != cpu_best_isa())
        add_option(command, "isa", isa_name(who->isa));
}

static char *reproducing_command(const heat *in, const entrant *own)
{
    bool on_the_clock = own->verified && in->plan->mode == MODE_TIME;
    char *command = text_for_shell(in->plan->program);
    text_append(&command, " %s%s", on_the_clock ? "" : "check ", in->job->op->name);
    if (own->needs_history) {
        copy_option(&command, &in->job->options, "dtype");
        copy_option(&command, &in->job->options, "layout");
    } else {
        name_problem(&command, in);
    }
    name_contestant(&command, in, own->who);
    text_append(&command, " --seed %" PRIu64, in->job->seed);
    copy_option(&command, &in->job->options, "device");
    copy_option(&command, &in->job->options, "timeout");
    if (on_the_clock)
        copy_option(&command, &in->job->options, "time");
    if (on_the_clock && own->who->cold)
        add_option(&command, "cache", "cold");
    return command;
}

static double or_missing(size_t length)
{
    return length ? (double)length : NAN;
}

static void describe_problem(result *row, const heat *in)
{
    const problem *of = &in->problem;
    row->op = text_copy(of->op->name);
    row->problem = text_copy(of->text);
    row->name = text_copy(in->listed->name);
    row->size = text_copy(of->size);
    row->dtype = text_copy(of->dtype);
    row->m = or_missing(of->m);
    row->n = or_missing(of->n);
    row->k = or_missing(of->k);
    row->elements = shape_elements(&problem_output(of)->stored);
    row->flops = of->flops;
    row->bytes = of->bytes;
}

static char *describe_implementation(const entrant *own)
{
    const char *build = own->who->file ? own->who->file->impl : NULL;
    if (build && own->impl)
        return text_format("%s; %s", own->impl, build);
    if (build || own->impl)
        return text_copy(build ? build : own->impl);
    if (own->status >= STATUS_UNSUPPORTED)
        return NULL;
    return text_copy(own->who->file ? "shared object" : "plain C");
}

static void describe_timing(result *row, const entrant *own, const entrant *baseline)
{
    row->cache = text_copy(own->who->cold ? "cold" : "warm");
    row->seconds = series_median(&own->seconds);
    row->gflops = 1e-9 * row->flops / row->seconds.value;
    row->gbps = 1e-9 * row->bytes / row->seconds.value;
    row->setup_seconds = own->setup_seconds;
    row->transfer_seconds = own->transfer_seconds;
    row->cpu_seconds = own->used.of[USED_CPU_SECONDS] / own->calls;
    row->page_faults = own->used.of[USED_PAGE_FAULTS] / own->calls;
    row->cycles = own->used.of[USED_CYCLES] / own->calls;
    row->instructions = own->used.of[USED_INSTRUCTIONS] / own->calls;
    row->cache_misses = own->used.of[USED_CACHE_MISSES] / own->calls;
    row->probe_gflops = series_quantile(&own->probes, 0.5);
    row->probe_gflops_low = series_quantile(&own->probes, 0.1);
    row->probe_gflops_high = series_quantile(&own->probes, 0.9);

    row->sample_count = own->seconds.count;
    row->samples = allocate(row->sample_count, sizeof *row->samples);
    double mean = 0;
    for (size_t i = 0; i < row->sample_count; i++) {
        row->samples[i] = own->seconds.items[i].value;
        mean += row->samples[i] / (double)row->sample_count;
    }
    /* Waits just before and after the clock are counted too, so the idle time caps them. */
    double waited = own->used.of[USED_WAIT_SECONDS] / own->calls;
    double idle = fmax(mean - row->cpu_seconds / row->threads, 0);
    row->preempted = (waited > idle ? idle : waited) / mean;

    if (baseline)
        row->baseline = text_copy(baseline->who->name);
    if (baseline && baseline->status == STATUS_OK && baseline->finished)
        row->speedup = series_ratio(&baseline->seconds, &own->seconds);
}

static void warn(report *into, const heat *in, const entrant *own)
{
    const contestant *who = own->who;
    if (own->warning)
        report_warn(into, "%s: %s", who->name, own->warning);
    if (own->seconds.count == 0)
        return;
    if (who->threads > in->plan->machine.cores)
        report_warn(into, "%d threads are more than the %d core%s that this process may use",
                    who->threads, in->plan->machine.cores, in->plan->machine.cores > 1 ? "s" : "");
    if (own->threads_used > who->threads && !(who->variant && who->variant->device) &&
        !settings_get(in->plan->options, "in-process"))
        report_warn(into,
                    "%s uses more threads than the %d that it was allowed; they had to share "
                    "%d core%s (see --threads)",
                    who->name, who->threads, who->threads, who->threads > 1 ? "s" : "");
}

result *record(report *into, const heat *in, const entrant *own, const entrant *baseline)
{
    if (!own->finished || (own->status == STATUS_UNAVAILABLE && own->who->optional))
        return NULL;
    warn(into, in, own);
    if (own->trouble)
        failure_set(in->trouble, "%s", own->trouble);

    result *row = report_add_result(into);
    describe_problem(row, in);
    row->variant = text_copy(own->who->name);
    row->params = text_copy(own->who->params);
    row->threads = own->who->threads;
    row->impl = describe_implementation(own);
    row->status = own->status;
    row->reason = text_copy(own->reason);
    if (own->needs_history)
        text_append(&row->reason,
                    "; this case passes alone, so something is kept from earlier calls");
    if (own->status <= STATUS_WRONG)
        row->max_error = own->max_error;
    /* A NaN or a stray write has no share of a bound. */
    if (own->status == STATUS_WRONG && row->max_error <= 1)
        row->max_error = NAN;
    if (status_is_failure(own->status))
        row->reproduce = reproducing_command(in, own);
    if (own->status == STATUS_OK && own->seconds.count > 0)
        describe_timing(row, own, baseline);
    return row;
}
