/* tbench run SUITE */
#include "cli/measure.h"
#include "cli/narrow.h"
#include "cli/options.h"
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

static exit_status carry_out(const invocation *call)
{
    suite opened;
    failure why;
    if (!expect_arguments(call, 1, 1, "a suite's name or path", &why) ||
        !suite_open(call->arguments.items[0], &opened, &why))
        return complain(&why);
    exit_status status = measure(call, MODE_TIME, add_jobs, &opened);
    suite_free(&opened);
    return status;
}

const command run_command = {
    .name = "run",
    .arguments = "SUITE [options]",
    .summary = "run a built-in suite or a JSON file of runs; options override the suite's",
    .examples = "tbench run quick\n"
                "tbench run transformer --variant fast,openblas -o report.html\n"
                "mpirun --bind-to none tbench run convnet --shard auto -o '{host}-{rank}.json'\n",
    .bit = FOR_RUN,
    .carry_out = carry_out,
};
