/* tbench compare */
#include "harness/report/compare/compare.h"

#include <math.h>

#include "cli/options.h"
#include "cli/stored.h"
#include "harness/base/file.h"

typedef struct {
    const comparison *compared;
    const output_content *content;
    output_format format;
    bool colour;
} rendering;

static void render(FILE *stream, const void *data)
{
    const rendering *job = data;
    if (job->format == FORMAT_SVG || job->format == FORMAT_HTML)
        output_write(stream, job->format, job->content);
    else
        comparison_write(stream, job->format, job->compared, job->colour);
}

static bool show(const comparison *compared, const output_content *content, const outputs *to,
                 failure *why)
{
    rendering job = {.compared = compared, .content = content};
    for (size_t i = 0; i < to->paths.count; i++)
        if (!output_format_of_path(to->paths.items[i], &job.format, why) ||
            !file_replace(to->paths.items[i], render, &job, why))
            return false;
    job.format = to->format;
    job.colour = to->colour;
    render(stdout, &job);
    return true;
}

/* A gate that has compared nothing must not look like one that was passed. */
static bool check_gate(const comparison *compared, failure *why)
{
    if (isnan(compared->settings.fail_slower) || compared->broken + compared->too_slow > 0)
        return true;
    if (compared->runs.count < 2)
        return fail(why, "--fail-slower needs two runs, and these files are the shards of one");
    for (size_t run = 1; run < compared->runs.count; run++)
        if (compared->summaries[run].matched == 0)
            return fail(why, "--fail-slower: no result was timed in both %s and %s",
                        compared->runs.items->name, compared->runs.items[run].name);
    return true;
}

static bool read_settings(const invocation *call, const output_content *content, const outputs *to,
                          comparison_settings *chosen, failure *why)
{
    if (content->count < 2)
        return fail(why, "compare needs two reports or more, the baseline first");
    if (to->format == FORMAT_GBENCH)
        return fail(why, "--format: a comparison has no gbench form; tbench report writes that");
    chosen->all_cores = settings_get(&call->options, "all-cores") != NULL;
    return settings_percentage(&call->options, "fail-slower", &chosen->fail_slower, why);
}

static exit_status compare(const invocation *call, const output_content *content, const outputs *to,
                           failure *why)
{
    comparison_settings chosen;
    if (!read_settings(call, content, to, &chosen, why))
        return EXIT_USAGE;
    comparison compared = comparison_of(content->reports, content->count, chosen);
    exit_status status = compared.broken     ? EXIT_WRONG
                         : compared.too_slow ? EXIT_SLOWER
                                             : EXIT_RIGHT;
    if (!check_gate(&compared, why) || !show(&compared, content, to, why))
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
    .summary = "compare stored reports, the first being the baseline",
    .examples = "tbench compare old.json new.json --fail-slower 5%\n"
                "tbench compare laptop.json server.json --all-cores\n"
                "tbench compare results/*.json --format md\n",
    .bit = FOR_COMPARE,
    .carry_out = carry_out,
};
