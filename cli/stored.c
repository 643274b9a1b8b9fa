#include "cli/stored.h"

#include <stdint.h>

#include "harness/report/read.h"

exit_status with_stored_reports(const invocation *call, stored_action *act)
{
    outputs to = {0};
    report_list reports = {0};
    failure why;
    bool ok = expect_arguments(call, 1, SIZE_MAX, "a report's .json file", &why) &&
              outputs_open(call, &to, &why) && reports_read(&reports, &call->arguments, &why);

    output_content content = {
        .reports = reports.items,
        .count = reports.count,
        .chart = settings_get(&call->options, "chart"),
    };
    exit_status status = ok ? act(call, &content, &to, &why) : EXIT_USAGE;
    reports_free(&reports);
    outputs_free(&to);
    return status == EXIT_USAGE ? complain(&why) : status;
}
