/* tbench report */
#include "cli/stored.h"

static exit_status convert(const invocation *call, const output_content *content, const outputs *to,
                           failure *why)
{
    (void)call;
    if (!outputs_save(to, content, why))
        return EXIT_USAGE;
    outputs_print(to, content);
    return EXIT_RIGHT;
}

static exit_status carry_out(const invocation *call)
{
    return with_stored_reports(call, convert);
}

const command report_command = {
    .name = "report",
    .arguments = "FILE... [options]",
    .summary = "write stored reports in another format",
    .examples = "tbench report run.json\n"
                "tbench report results/*.json --format csv\n"
                "tbench report run.json -o run.md -o run.html\n",
    .bit = FOR_REPORT,
    .carry_out = carry_out,
};
