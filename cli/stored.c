#include "cli/stored.h"

#include <stdint.h>

#include "cli/pick.h"
#include "harness/base/file.h"
#include "harness/report/read.h"

exit_status with_stored_reports(const invocation *call, stored_action *act)
{
    outputs to = {0};
    report_list reports = {0};
    failure why;
    bool ok = expect_arguments(call, 1, SIZE_MAX, "a report's .json file", &why) &&
              outputs_open(call, &to, &why) && reports_read(&reports, &call->arguments, &why) &&
              outputs_spare_inputs(&to, &why) && pick_results(&reports, &call->options, &why);

    output_content content = {
        .reports = reports.items,
        .count = reports.count,
        .chart = settings_get(&call->options, "chart"),
        .title = settings_get(&call->options, "title"),
    };
    exit_status status = ok ? act(call, &content, &to, &why) : EXIT_USAGE;
    reports_free(&reports);
    outputs_free(&to);
    return status == EXIT_USAGE ? complain(&why) : status;
}

typedef struct {
    findings found;
    const output_content *content;
    output_format format;
    terminal terminal;
} rendering;

static void render(FILE *stream, const void *data)
{
    const rendering *job = data;
    if (job->format == FORMAT_SVG || job->format == FORMAT_HTML)
        output_write(stream, job->format, job->content);
    else
        job->found.write(stream, job->format, job->found.subject, job->terminal);
}

bool show_findings(findings found, const output_content *content, const outputs *to, failure *why)
{
    if (to->format == FORMAT_GBENCH || to->format == FORMAT_HEADER)
        return fail(why, "--format: only tbench report writes gbench and header");
    rendering job = {.found = found, .content = content};
    for (size_t i = 0; i < to->paths.count; i++)
        if (!output_format_of_path(to->paths.items[i], &job.format, why) ||
            !file_replace(to->paths.items[i], render, &job, why))
            return false;
    render(stdout, &(rendering){found, content, to->format, to->terminal});
    return true;
}
