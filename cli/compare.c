/* tbench compare */
#include "harness/report/compare/compare.h"

#include <math.h>

#include "cli/options.h"
#include "cli/stored.h"

static void write_comparison(FILE *stream, output_format format, const void *subject,
                             terminal shown_on)
{
    comparison_write(stream, format, subject, shown_on);
}

static bool shares_a_time(const comparison_summary *run)
{
    const size_t *rows = run->verdicts;
    return rows[VERDICT_FASTER] + rows[VERDICT_SLOWER] + rows[VERDICT_SAME] +
               rows[VERDICT_INCONCLUSIVE] >
           0;
}

/* --fail-slower must not pass just because there was nothing to compare. */
static bool check_gate(const comparison *compared, failure *why)
{
    if (isnan(compared->settings.fail_slower) || compared->broken + compared->too_slow > 0)
        return true;
    if (compared->runs.count < 2)
        return fail(why, "--fail-slower needs two runs, and these files are the shards of one");
    for (size_t run = 1; run < compared->runs.count; run++)
        if (!shares_a_time(&compared->main.runs.items[run]))
            return fail(why, "--fail-slower: no result was timed in both %s and %s",
                        compared->runs.items->name, compared->runs.items[run].name);
    return true;
}

static bool read_settings(const invocation *call, const output_content *content,
                          comparison_settings *chosen, failure *why)
{
    if (content->count < 2)
        return fail(why, "compare needs two reports or more, the baseline first");
    chosen->all_cores = settings_get(&call->options, "all-cores") != NULL;
    return settings_percentage(&call->options, "fail-slower", &chosen->fail_slower, why);
}

static exit_status compare(const invocation *call, const output_content *content, const outputs *to,
                           failure *why)
{
    comparison_settings chosen;
    if (!read_settings(call, content, &chosen, why))
        return EXIT_USAGE;
    comparison compared = comparison_of(content->reports, content->count, chosen);
    exit_status status = compared.broken     ? EXIT_WRONG
                         : compared.too_slow ? EXIT_SLOWER
                                             : EXIT_RIGHT;
    output_content charted = *content;
    charted.compared = &compared;
    if (!check_gate(&compared, why) ||
        !show_findings((findings){write_comparison, &compared}, &charted, to, why))
        status = EXIT_USAGE;
    comparison_free(&compared);
    return status;
}

static exit_status carry_out(const invocation *call)
{
    return with_stored_reports(call, compare);
}

const command compare_command = {
    .name = "compare",
    .arguments = "OLD NEW [MORE...] [options]",
    .summary = "compare saved reports with the first one",
    .examples = "tbench compare old.json new.json --fail-slower 5%\n"
                "tbench compare laptop.json server.json -o machines.html\n"
                "tbench compare results/*.json --format md\n",
    .bit = FOR_COMPARE,
    .carry_out = carry_out,
};
