#include "harness/run/peak.h"

#include <math.h>

#include "harness/machine/cpu.h"
#include "harness/run/survey.h"

#define MARGIN 2       /* for a ceiling that was measured low, and for Strassen's method */
#define WIDER_UNITS 32 /* what narrow types and matrix units may gain on f32 vectors */

/* For each thread. Below these nothing is refused, however slow the ceilings' loops were built. */
#define LEAST_GFLOPS 200
#define LEAST_GBPS 400

typedef struct {
    double gflops, gbps;
} rates;

static bool has_only(const problem *of, unsigned dtypes)
{
    for (size_t i = 0; i < problem_inputs(of); i++)
        if (!(dtypes & TB_TYPE(of->operands[i].dtype)))
            return false;
    return true;
}

static rates limits_for(const entrant *own, double gflops, double gbps)
{
    const heat *in = own->heat;
    bool is_plain = has_only(&in->problem, TB_TYPE(TB_F32) | TB_TYPE(TB_F64));
    int threads =
        own->threads_used > own->who->threads ? in->plan->machine.cores : own->who->threads;
    return (rates){
        .gflops = threads * fmax(MARGIN * gflops, LEAST_GFLOPS) *
                  (is_plain && !cpu_has_wider_units() ? 1 : WIDER_UNITS),
        /* A comparison of booleans need not read them all. */
        .gbps = has_only(&in->problem, TB_FLOAT_TYPES) ? threads * fmax(MARGIN * gbps, LEAST_GBPS)
                                                       : INFINITY,
    };
}

static bool is_within(rates reached, rates limits)
{
    return reached.gflops <= limits.gflops && reached.gbps <= limits.gbps;
}

/* A device has peaks of its own, and a user's data may be mostly zeros. */
static bool can_be_judged(const entrant *own)
{
    const heat *in = own->heat;
    return own->who->file && own->finished && own->status == STATUS_OK && own->seconds.count > 0 &&
           !own->clues.has_accelerator && !in->plan->in_process &&
           !settings_get(&in->job->options, "input");
}

void peak_check(entrant *own, report *into)
{
    if (!can_be_judged(own))
        return;
    const problem *of = &own->heat->problem;
    double seconds = series_quantile(&own->seconds, 0.5);
    rates reached = {of->k ? 1e-9 * of->flops / seconds : 0, 1e-9 * of->bytes / seconds};
    if (is_within(reached, limits_for(own, 0, 0)))
        return;

    /* One thread's ceilings, since a busy machine slows a team far more. They get a second try. */
    const report_ceiling *best = survey_ceilings(own->heat->plan, into, 1);
    for (int tries = 0; best && tries < 2; tries++) {
        double gflops = fmax(best->gflops, series_quantile(&own->probes, 1));
        if (is_within(reached, limits_for(own, gflops, best->l1_gbps)))
            return;
        if (tries == 0)
            survey_raise_ceilings(own->heat->plan, into, 1);
    }
    if (!best)
        return;
    failure why;
    failure_set(&why,
                "it would have run at %.0f GFLOP/s and %.0f GB/s, where one core can do %.0f and "
                "%.0f, so it does not do the work in each call",
                1e-9 * of->flops / seconds, reached.gbps, best->gflops, best->l1_gbps);
    entrant_drop_out(own, STATUS_WRONG, why.text);
}
