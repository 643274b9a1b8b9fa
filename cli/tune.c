/* tbench tune OP */
#include "harness/tune/tune.h"

#include "cli/measure.h"
#include "cli/options.h"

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
    own.is_tuning = true;
    if (!expect_arguments(call, 1, 1, "an op", &why))
        return complain(&why);
    if (is_op_file(call->arguments.items[0]))
        own.op_file = call->arguments.items[0];
    else if (!op_find(call->arguments.items[0], &own.op, &why) ||
             !options_suit_op(&call->options, own.op, &why))
        return complain(&why);
    return measure(&own, MODE_TIME, add_job, NULL);
}

const command tune_command = {
    .name = "tune",
    .arguments = "OP [options]",
    .summary =
        "search the --define and --param values, or else a variant's own ranges, for the fastest",
    .examples = "tbench tune matmul --variant tiled --budget 10s\n"
                "tbench tune matmul --kernel mine.c -D BM=8..256 -D BN=8..256 --where 'BM * BN <= "
                "4096' -o best.h\n"
                "tbench tune matmul --kernel mine.c -D TILE=8..256 --size 256,1024 -o tuned.json\n",
    .bit = FOR_TUNE,
    .carry_out = carry_out,
};
