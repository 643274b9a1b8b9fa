/* tbench history */
#include "cli/stored.h"
#include "harness/report/history/write.h"

static void write_history(FILE *stream, output_format format, const void *subject,
                          terminal shown_on)
{
    history_write(stream, format, subject, shown_on);
}

static exit_status trace(const invocation *call, const output_content *content, const outputs *to,
                         failure *why)
{
    (void)call;
    output_content charted = *content;
    charted.chart = "history";
    run_list runs = runs_of(content->reports, content->count);
    history found = history_of(&runs);
    bool ok = (runs.count > 1 || fail(why, "history needs the reports of several runs")) &&
              show_findings((findings){write_history, &found}, &charted, to, why);
    history_free(&found);
    runs_free(&runs);
    return ok ? EXIT_RIGHT : EXIT_USAGE;
}

static exit_status carry_out(const invocation *call)
{
    return with_stored_reports(call, trace);
}

const command history_command = {
    .name = "history",
    .arguments = "REPORT... [options]",
    .summary = "find the run and the commit at which each result changed",
    .examples = "tbench history nightly/*.json\n"
                "tbench history nightly/*.json --variant fast -o history.html\n",
    .bit = FOR_HISTORY,
    .carry_out = carry_out,
};
