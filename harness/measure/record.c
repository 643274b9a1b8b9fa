#include "harness/measure/record.h"

#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/machine/cpu.h"
#include "harness/measure/reproduce.h"

static double or_missing(size_t length)
{
    return length ? (double)length : NAN;
}

static void describe_problem(result *row, const problem_run *in)
{
    const problem *of = &in->problem;
    row->op = text_copy(of->op->name);
    row->definition = text_copy(of->op->file);
    row->definition_digest = text_copy(of->op->digest);
    row->problem = text_copy(of->text);
    row->name = text_copy(in->name);
    if (in->part.model) {
        row->model = text_copy(in->part.model);
        row->model_uses = in->part.uses;
        row->model_share = in->part.share;
    }
    row->size = text_copy(of->size);
    row->dtype = text_copy(of->dtype);
    row->m = or_missing(of->m);
    row->n = or_missing(of->n);
    row->k = or_missing(of->k);
    row->elements = shape_elements(&problem_output(of)->stored);
    row->flops = of->flops;
    row->bytes = of->bytes;
}

static void describe_candidate(result *row, const candidate *who)
{
    const variant_info *variant = who->variant;
    row->variant = text_copy(variant->name);
    row->params = text_copy(who->params);
    row->threads = who->threads;
    row->source = text_copy(variant_is_kernel(variant) ? variant->file->source->path : NULL);
    row->library = variant->traits.is_library;
    row->builds_on = text_copy(*variant->traits.builds_on ? variant->traits.builds_on : NULL);
    row->isa_cap = text_copy(who->isa == cpu_best_isa() ? NULL : isa_name(who->isa));
}

static char *describe_implementation(const measurement *own)
{
    const char *build = own->who->variant->file ? own->who->variant->file->impl : NULL;
    if (build && own->impl)
        return text_format("%s; %s", own->impl, build);
    if (build || own->impl)
        return text_copy(build ? build : own->impl);
    if (own->status >= STATUS_UNSUPPORTED)
        return NULL;
    return text_copy(own->who->variant->file ? "shared object" : "plain C");
}

static estimate spread_of(const series *rates)
{
    return (estimate){series_quantile(rates, 0.5), series_quantile(rates, 0.1),
                      series_quantile(rates, 0.9)};
}

static void describe_timing(result *row, const measurement *own, const measurement *baseline)
{
    row->cache = text_copy(own->who->cold ? "cold" : "warm");
    row->seconds = series_median(&own->seconds);
    row->gflops = 1e-9 * row->flops / row->seconds.value;
    row->gflops_low = 1e-9 * row->flops / row->seconds.high;
    row->gflops_high = 1e-9 * row->flops / row->seconds.low;
    row->memory_nodes = own->memory_nodes > 0 && !own->who->variant->traits.is_on_device
                            ? (double)own->memory_nodes
                            : NAN;
    row->asked_seconds = own->run->method->seconds;
    row->bytes += fmax(own->packed_bytes - problem_constant_bytes(&own->run->problem), 0);
    row->gbps = 1e-9 * row->bytes / row->seconds.value;
    row->setup_seconds = own->setup_seconds + own->packing_seconds;
    row->transfer_seconds = own->clues.times_transfers ? NAN : own->transfer_seconds;
    row->cpu_seconds = own->used.of[USED_CPU_SECONDS] / own->calls;
    row->page_faults = own->used.of[USED_PAGE_FAULTS] / own->calls;
    row->cycles = own->used.of[USED_CYCLES] / own->calls;
    row->instructions = own->used.of[USED_INSTRUCTIONS] / own->calls;
    row->cache_misses = own->used.of[USED_CACHE_MISSES] / own->calls;
    row->probe_gflops = spread_of(&own->probe_gflops);
    row->probe_gbps = spread_of(&own->probe_gbps);

    row->sample_count = own->seconds.count;
    row->samples = allocate(row->sample_count, sizeof *row->samples);
    double mean = 0;
    for (size_t i = 0; i < row->sample_count; i++) {
        row->samples[i] = own->seconds.items[i].value;
        mean += row->samples[i] / (double)row->sample_count;
    }
    /* The waits include some just outside the timed calls, so they are capped at the idle time. */
    double waited = own->used.of[USED_WAIT_SECONDS] / own->calls;
    double idle = fmax(mean - row->cpu_seconds / row->threads, 0);
    row->preempted = (waited > idle ? idle : waited) / mean;

    if (own->run->method->precision > 0)
        row->stopped_by = text_copy(own->is_precise ? "precision" : "budget");
    if (baseline)
        row->baseline = text_copy(baseline->who->variant->name);
    if (baseline && baseline->status == STATUS_OK && baseline->finished)
        row->speedup = series_ratio(&baseline->seconds, &own->seconds);
}

/* Only long calls count, since a library is right to run a short one on fewer threads. */
static bool leaves_threads_idle(const measurement *own)
{
    const candidate *who = own->who;
    return who->variant->traits.is_library && !who->variant->traits.is_on_device &&
           !own->run->method->in_process && own->threads_used > 0 &&
           own->threads_used < who->threads && who->threads <= own->run->method->machine.cores &&
           series_quantile(&own->seconds, 0) > 1e-3;
}

static void warn(report *into, const problem_run *in, const measurement *own)
{
    const candidate *who = own->who;
    if (own->warning)
        report_warn(into, "%s: %s", who->variant->name, own->warning);
    if (own->seconds.count == 0)
        return;
    if (own->conditions.on_fresh_data)
        report_warn(
            into,
            "%s is quicker on inputs that it has seen before, through a cache of its own or "
            "the CPU's branch predictor; so each of its timed calls had new ones",
            who->variant->name);
    if (own->clues.times_transfers)
        report_warn(into, "%s uses no device, so its upload and download are timed with each call",
                    who->variant->name);
    if (who->threads > in->method->machine.cores)
        report_warn(into, "%d threads are more than the %d core%s that this process may use",
                    who->threads, in->method->machine.cores,
                    in->method->machine.cores > 1 ? "s" : "");
    if (own->threads_used > who->threads && !who->variant->traits.is_on_device &&
        !in->method->in_process)
        report_warn(into,
                    "%s uses more threads than the %d that it was allowed; they had to share "
                    "%d core%s (see --threads)",
                    who->variant->name, who->threads, who->threads, who->threads > 1 ? "s" : "");
    if (leaves_threads_idle(own))
        report_warn(into,
                    "%s used only %d of its %d threads on some long calls; it may be built without "
                    "threads, or have none for such shapes",
                    who->variant->name, own->threads_used, who->threads);
}

result *record(report *into, const measurement *own, const measurement *baseline)
{
    const problem_run *in = own->run;
    if (!own->finished || (own->status == STATUS_UNAVAILABLE && own->who->variant->optional))
        return NULL;
    warn(into, in, own);

    result *row = report_add_result(into);
    describe_problem(row, in);
    describe_candidate(row, own->who);
    row->impl = describe_implementation(own);
    row->status = own->status;
    row->reason = text_copy(own->reason);
    caveats_record(&own->caveats, row);
    if (own->status <= STATUS_WRONG)
        row->max_error = own->max_error;
    /* A failure such as a NaN or a stray write exceeds no bound, so its max_error would mislead. */
    if (own->status == STATUS_WRONG && row->max_error <= 1)
        row->max_error = NAN;
    if (status_is_failure(own->status))
        row->reproduce = own->reproduce ? text_copy(own->reproduce) : reproducing_command(own);
    if (own->status == STATUS_OK && own->seconds.count > 0)
        describe_timing(row, own, baseline);
    return row;
}

static bool is_comparable(const measurement *other, const measurement *own)
{
    return other->status == STATUS_OK && other->finished && other->seconds.count > 0 &&
           other->who->isa == own->who->isa && other->who->cold == own->who->cold;
}

void record_kin(result *row, const measurement *own, const measurement *all, size_t count)
{
    const candidate *who = own->who;
    const measurement *parent = NULL, *serial = NULL;
    for (const measurement *other = all; other < all + count; other++) {
        const char *name = other->who->variant->name;
        if (!is_comparable(other, own))
            continue;
        /* With its first parameters, and on the same threads or else on one. */
        if (row->builds_on && strcmp(name, row->builds_on) == 0 &&
            (parent ? other->who->threads == who->threads && parent->who->threads != who->threads
                    : other->who->threads == who->threads || other->who->threads == 1))
            parent = other;
        if (other->who->threads == 1 && strcmp(name, who->variant->name) == 0 &&
            strcmp(other->who->params, who->params) == 0)
            serial = other;
    }
    if (parent)
        row->gain = series_ratio(&parent->seconds, &own->seconds);
    if (serial)
        row->scaling = series_ratio(&serial->seconds, &own->seconds);
}
