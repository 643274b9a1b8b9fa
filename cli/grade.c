/* tbench grade OP FILE|FOLDER... */
#include <stdlib.h>

#include "cli/measure.h"
#include "cli/submissions.h"

static bool add_job(plan *to, const invocation *call, const void *context, failure *why)
{
    const text_list *passed_over = context;
    char *list = text_join((const char *const *)passed_over->items, passed_over->count, ", ");
    if (passed_over->count > 0)
        text_list_take(&to->kernels.warnings, text_format("these files are not graded: %s", list));
    free(list);
    return plan_add(to, call->op, &call->options, why);
}

static exit_status carry_out(const invocation *call)
{
    invocation own = *call;
    own.purpose = PURPOSE_GRADE;
    text_list kernels = {0}, passed_over = {0};
    failure why;
    bool ok = expect_arguments(call, 2, SIZE_MAX, "an op, and files or a folder", &why) &&
              take_op_argument(&own, &why) && submissions_find(&own, &kernels, &passed_over, &why);
    own.options = (settings){0};
    settings_override(&own.options, &call->options);
    for (size_t i = 0; i < kernels.count; i++)
        settings_add(&own.options, "kernel", kernels.items[i]);

    exit_status status = ok ? measure(&own, MODE_TIME, add_job, &passed_over) : complain(&why);
    settings_free(&own.options);
    text_list_free(&passed_over);
    text_list_free(&kernels);
    return status;
}

const command grade_command = {
    .name = "grade",
    .arguments = "OP FILE|FOLDER... [options]",
    .summary = "check each submission strictly, time those that pass, and rank them",
    .examples = "tbench grade matmul submissions/ -o grades.csv -o grades.html\n"
                "tbench grade matmul submissions/ --size 512 --threads 2 --variant fast\n"
                "tbench grade matmul submissions/ --requires 'm % 8 == 0' --values both\n",
    .bit = FOR_GRADE,
    .carry_out = carry_out,
};
