/* tbench tune OP */
#include "harness/tune/tune.h"

#include "cli/measure.h"

static bool add_job(plan *to, const invocation *call, const void *context, failure *why)
{
    (void)context;
    return plan_add(to, call->op, &call->options, why) && sweeps_check(&to->sweeps, why) &&
           tune_check_job(to->jobs, &to->sweeps, why);
}

static exit_status carry_out(const invocation *call)
{
    invocation own = *call;
    failure why;
    own.purpose = PURPOSE_TUNE;
    if (!expect_arguments(call, 1, 1, "an op", &why) || !take_op_argument(&own, &why))
        return complain(&why);
    return measure(&own, MODE_TIME, add_job, NULL);
}

const command tune_command = {
    .name = "tune",
    .arguments = "OP [options]",
    .summary = "find the fastest values of a kernel's macros (--define) or a variant's parameters "
               "(--param)",
    .examples = "tbench tune matmul --variant tiled --budget 10s\n"
                "tbench tune matmul --kernel mine.c -D BM=8..256 -D BN=8..256 --where 'BM * BN <= "
                "4096' -o best.h\n"
                "tbench tune matmul --kernel mine.c -D TILE=8..256 --size 256,1024 -o tuned.json\n",
    .bit = FOR_TUNE,
    .carry_out = carry_out,
};
