/* tbench OP */
#include "cli/measure.h"

static bool add_job(plan *to, const invocation *call, const void *context, failure *why)
{
    (void)context;
    return plan_add(to, call->op, &call->options, why);
}

static exit_status carry_out(const invocation *call)
{
    failure why;
    if (!expect_arguments(call, 0, 0, "sizes follow --size, and kernels follow --kernel", &why))
        return complain(&why);
    return measure(call, MODE_TIME, add_job, NULL);
}

const command op_command = {
    .name = "OP",
    .arguments = "[options]",
    .summary = "verify each variant of an op, then time it. OP is a built-in one, or a .c file "
               "that defines yours",
    .examples = "tbench OP\n"
                "tbench OP --variant naive,fast --size 64..512 --threads 1,2 -o report.json\n"
                "tbench OP --kernel old.c --kernel new.c --fail-slower 3%\n"
                "tbench my_op.c --kernel mine.c --size 128x4096\n",
    .bit = FOR_OP,
    .carry_out = carry_out,
};
