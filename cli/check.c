/* tbench check [OP] */
#include "cli/measure.h"
#include "cli/narrow.h"
#include "cli/option_table.h"

static bool add_jobs(plan *to, const invocation *call, const void *context, failure *why)
{
    const op *named = context;
    if (named || call->op_file)
        return plan_add(to, named, &call->options, why);
    failure lacks_one;
    for (size_t i = 0; op_at(i); i++)
        if (options_suit_op(&call->options, op_at(i), &lacks_one) &&
            !narrow_and_add(to, op_at(i), &(settings){0}, why))
            return false;
    return true;
}

static bool find_op(const invocation *call, const op **kind, failure *why)
{
    const settings *given = &call->options;
    if (!expect_arguments(call, 0, 1, NULL, why))
        return false;
    if (call->arguments.count == 0)
        return !settings_get(given, "input") ||
               fail(why, "name the op, as in: tbench check %s ...", op_at(0)->name);
    return op_find(call->arguments.items[0], kind, why) && options_suit_op(given, *kind, why);
}

static exit_status carry_out(const invocation *call)
{
    const op *kind = NULL;
    invocation own = *call;
    failure why;
    if (call->arguments.count == 1 && is_op_file(call->arguments.items[0]))
        own.op_file = call->arguments.items[0];
    else if (!find_op(call, &kind, &why))
        return complain(&why);
    run_mode mode = selection_is_explicit(&call->options) ? MODE_CHECK : MODE_BATTERY;
    return measure(&own, mode, add_jobs, kind);
}

const command check_command = {
    .name = "check",
    .arguments = "[OP] [options]",
    .summary = "verify without timing. With no size it runs the op's edge cases, and with no op, "
               "every op's",
    .examples = "tbench check\n"
                "tbench check matmul --variant fast --size 4096\n"
                "tbench check matmul --kernel a.c --kernel b.c -o grades.json\n",
    .bit = FOR_CHECK,
    .carry_out = carry_out,
};
