/* tbench run SUITE|REPORT */
#include "cli/measure.h"
#include "cli/narrow.h"
#include "cli/options.h"
#include "cli/repeat.h"
#include "harness/problem/suite.h"

static bool add_jobs(plan *to, const invocation *call, const void *context, failure *why)
{
    (void)call;
    const suite *opened = context;
    bool ok = true;
    for (size_t i = 0; ok && i < opened->count; i++) {
        const op *kind;
        settings run = {0};
        ok = (options_from_suite(&opened->runs[i], opened->path, &kind, &run, why) &&
              narrow_and_add(to, kind, &run, why)) ||
             fail_at(why, "%s: run %zu", opened->path, i + 1);
        settings_free(&run);
    }
    return ok;
}

/* A file that is not a suite may be a report. If it is neither, this prints the error for the one
 * that it looks more like. */
static exit_status repeat_report(const invocation *call, const failure *as_suite)
{
    report_list stored = {0};
    failure why;
    exit_status status =
        reports_read(&stored, &call->arguments, &why)
            ? repeat(call, &stored)
            : complain(stored.count > 0 && !strstr(why.text, "not a tbench report") ? &why
                                                                                    : as_suite);
    reports_free(&stored);
    return status;
}

static exit_status carry_out(const invocation *call)
{
    suite opened;
    failure why;
    if (!expect_arguments(call, 1, 1, "a suite's name or path, or a report", &why))
        return complain(&why);
    if (!suite_open(call->arguments.items[0], &opened, &why))
        return repeat_report(call, &why);
    exit_status status = measure(call, MODE_TIME, add_jobs, &opened);
    suite_free(&opened);
    return status;
}

const command run_command = {
    .name = "run",
    .arguments = "SUITE|REPORT.json [options]",
    .summary = "run a built-in suite or a suite file, or repeat the run in a saved report",
    .examples = "tbench run quick\n"
                "tbench run transformer --variant fast,openblas -o report.html\n"
                "tbench run theirs.json -o mine.json\n"
                "mpirun --bind-to none tbench run convnet --shard auto -o '{host}-{rank}.json'\n",
    .bit = FOR_RUN,
    .carry_out = carry_out,
};
