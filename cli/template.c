/* tbench template OP */
#include <stdlib.h>

#include "cli/commands.h"
#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/plan/plan.h"

static const struct {
    const char *file, *text;
} templates[] = {
#include "templates.inc"
};

static bool print_built_in(const op *kind, failure *why)
{
    char *file = text_format("%s.c", kind->name);
    const char *text = NULL;
    for (size_t i = 0; i < COUNT_OF(templates); i++)
        text = strcmp(templates[i].file, file) == 0 ? templates[i].text : text;
    free(file);
    return (text && fputs(text, stdout) >= 0) || fail(why, "%s has no template", kind->name);
}

/* An op file's function is itself a correct kernel. Its pragmas describe the op, so they are left
 * out. */
static void print_definition(const op *kind, char *text)
{
    printf("/* This kernel is right, and slow. Save it as mine.c, make it faster, and run:\n *\n"
           " *     tbench %s.c --kernel mine.c\n *\n"
           " * Its arrays can also be plain pointers:\n *\n *     %s\n */\n",
           kind->name, kind->signature);
    bool is_pragma = false;
    for (char *line; (line = strsep(&text, "\n")) && (text || *line);) {
        int matched = 0;
        (void)sscanf(line, " # pragma tbench%n", &matched);
        is_pragma |= matched > 0;
        if (!is_pragma)
            puts(line);
        is_pragma &= text_ends_with(line, "\\") || text_ends_with(line, "\\\r");
    }
}

static bool print_op_file(const invocation *call, failure *why)
{
    plan opened = {0};
    char *text = NULL;
    bool ok = plan_start(&opened, MODE_BATTERY, PURPOSE_MEASURE, &call->options, call->words[0],
                         call->op_file, why) &&
              plan_add(&opened, NULL, &call->options, why) &&
              file_read_text(call->op_file, MOST_SOURCE_BYTES, &text, why);
    if (ok)
        print_definition(opened.jobs->op, text);
    free(text);
    plan_free(&opened);
    return ok;
}

static exit_status carry_out(const invocation *call)
{
    invocation own = *call;
    failure why;
    bool ok = expect_arguments(call, 1, 1, "an op", &why) && take_op_argument(&own, &why) &&
              (own.op_file ? print_op_file(&own, &why) : print_built_in(own.op, &why));
    return ok ? EXIT_RIGHT : complain(&why);
}

const command template_command = {
    .name = "template",
    .arguments = "OP",
    .summary = "print a kernel to start from, which is correct but slow",
    .examples = "tbench template matmul > mine.c\n"
                "tbench template my_op.c > mine.c\n",
    .carry_out = carry_out,
};
