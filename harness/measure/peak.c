#include "harness/measure/peak.h"

#include <math.h>

#include "harness/machine/cpu.h"
#include "harness/measure/roofline.h"

#define MARGIN 2       /* for a ceiling that was measured low, and for Strassen's method */
#define WIDER_UNITS 32 /* what narrow types and matrix units may gain on f32 vectors */

/* Rates per thread that are always accepted, even if the ceilings were measured lower. */
#define LEAST_GFLOPS 200
#define LEAST_GBPS 400

typedef struct {
    double gflops, gbps;
} rates;

static bool has_only(const problem *of, unsigned dtypes)
{
    for (size_t i = 0; i < of->input_count; i++)
        if (!(dtypes & TB_TYPE(of->operands[i].dtype)))
            return false;
    return true;
}

static bool has_wider_units(void)
{
    return cpu_extensions(cpu_best_isa()) & (TB_CPU_AMX | TB_CPU_SVE | TB_CPU_SME);
}

static rates limits_for(const measurement *own, double gflops, double gbps)
{
    const problem_run *in = own->run;
    bool is_plain = has_only(&in->problem, TB_TYPE(TB_F32) | TB_TYPE(TB_F64));
    int threads = own->threads_used > own->who->threads || own->who->variant->traits.is_on_device
                      ? in->method->machine.cores
                      : own->who->threads;
    /* A comparison of booleans need not read them all. */
    if (!has_only(&in->problem, TB_FLOAT_TYPES | TB_QUANTISED_TYPES))
        return (rates){INFINITY, INFINITY};
    return (rates){
        .gflops = threads * fmax(MARGIN * gflops, LEAST_GFLOPS) *
                  (is_plain && !has_wider_units() ? 1 : WIDER_UNITS),
        .gbps = threads * fmax(MARGIN * gbps, LEAST_GBPS),
    };
}

static bool is_within(rates reached, rates limits)
{
    return reached.gflops <= limits.gflops && reached.gbps <= limits.gbps;
}

/* The host's peak does not limit a kernel on a device, on the user's data (which may be mostly
 * zeros), or of an op file (which need not touch all of its arrays). */
static bool can_be_judged(const measurement *own)
{
    const problem_run *in = own->run;
    return own->who->variant->file && own->finished && own->status == STATUS_OK &&
           own->seconds.count > 0 && !own->clues.has_accelerator && !in->method->in_process &&
           in->method->inputs.count == 0 && !in->problem.op->file;
}

void peak_check(measurement *own, report *into)
{
    if (!can_be_judged(own))
        return;
    const problem *of = &own->run->problem;
    double seconds = series_quantile(&own->seconds, 0.5);
    rates reached = {1e-9 * of->flops / seconds, 1e-9 * of->bytes / seconds};
    if (is_within(reached, limits_for(own, 0, 0)))
        return;

    /* Uses one thread's ceilings, since a busy machine slows several threads far more. They are
     * measured a second time before the kernel is failed. */
    const report_ceiling *best = roofline_ceilings(own->run->method, into, 1);
    for (int tries = 0; best && tries < 2; tries++) {
        double gflops = fmax(best->gflops, series_quantile(&own->probe_gflops, 1));
        if (is_within(reached, limits_for(own, gflops, best->l1_gbps)))
            return;
        if (tries == 0)
            roofline_raise_ceilings(own->run->method, into, 1);
    }
    if (!best)
        return;
    failure why;
    failure_set(&why,
                "it would have run at %.0f GFLOP/s and %.0f GB/s, where one core can do %.0f and "
                "%.0f, so it does not do the work in each call",
                1e-9 * of->flops / seconds, reached.gbps, best->gflops, best->l1_gbps);
    measurement_drop_out(own, STATUS_WRONG, why.text);
}
