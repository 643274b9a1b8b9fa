/* tbench info */
#include <stdlib.h>

#include "cli/outputs.h"
#include "harness/load/registry.h"
#include "harness/measure/roofline.h"
#include "harness/run/describe.h"

static void survey(const plan *of, const text_list *threads, report *into)
{
    for (size_t i = 0; i < threads->count; i++)
        roofline_ceilings(&of->method, into, (int)strtol(threads->items[i], NULL, 10));
    for (size_t api = 0; registry_device_api(api); api++)
        for (int index = 0; roofline_device(&of->method, into, api, index);)
            index++;
    into->run.complete = true;
}

static bool show(const invocation *call, const plan *of, const text_list *threads,
                 const outputs *to, failure *why)
{
    report made = describe_run(of, call->word_count, call->words);
    output_content content = {.reports = &made, .count = 1};
    survey(of, threads, &made);
    bool saved = outputs_save(to, &content, why);
    if (to->format == FORMAT_TABLE)
        output_write_machine(stdout, &made.machine, to->terminal);
    else
        outputs_print(to, &content);
    for (size_t i = 0; i < made.warnings.count; i++)
        fprintf(stderr, "tbench: warning: %s\n", made.warnings.items[i]);
    report_free(&made);
    return saved;
}

static exit_status carry_out(const invocation *call)
{
    settings options = {0};
    settings_add(&options, "threads", "1");
    settings_add(&options, "threads", "max");
    settings_override(&options, &call->options);

    outputs to = {0};
    plan empty = {0};
    text_list threads = {0};
    failure why;
    bool ok =
        expect_arguments(call, 0, 0, NULL, &why) && outputs_open(call, &to, &why) &&
        plan_start(&empty, MODE_TIME, PURPOSE_MEASURE, &options, call->words[0], NULL, &why) &&
        thread_counts(&empty.method, &options, 1, &threads, &why) &&
        show(call, &empty, &threads, &to, &why);
    text_list_free(&threads);
    plan_free(&empty);
    outputs_free(&to);
    settings_free(&options);
    return ok ? EXIT_RIGHT : complain(&why);
}

const command info_command = {
    .name = "info",
    .arguments = "[options]",
    .summary = "describe the machine and its devices, and measure their peak speed and bandwidth",
    .examples = "tbench info\n"
                "tbench info --threads 1..max --json\n",
    .bit = FOR_INFO,
    .carry_out = carry_out,
};
