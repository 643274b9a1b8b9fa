/* tbench plot */
#include <unistd.h>

#include "cli/stored.h"
#include "harness/report/runs.h"

static bool check_outputs(const output_content *content, const outputs *to, failure *why)
{
    if (to->paths.count == 0 && isatty(STDOUT_FILENO))
        return fail(why, "plot needs -o FILE.svg or -o FILE.html");

    /* A page has its tables to show even when there is nothing to chart. */
    bool needs_chart = content->chart || to->paths.count == 0;
    for (size_t i = 0; i < to->paths.count; i++) {
        output_format format;
        if (!output_format_of_path(to->paths.items[i], &format, why))
            return false;
        if (format != FORMAT_SVG && format != FORMAT_HTML)
            return fail(why, "-o %s: plot writes .svg and .html; tbench report writes the others",
                        to->paths.items[i]);
        needs_chart |= format == FORMAT_SVG;
    }
    return !needs_chart || output_check_chart(content, why);
}

static exit_status draw(const invocation *call, const output_content *content, const outputs *to,
                        failure *why)
{
    (void)call;
    if (!check_outputs(content, to, why) || !outputs_save(to, content, why))
        return EXIT_USAGE;
    if (to->paths.count == 0)
        output_write(stdout, FORMAT_SVG, content);
    run_list runs = runs_of(content->reports, content->count);
    if (runs_may_be_history(&runs) && !content->chart)
        fprintf(stderr, "%s\n", HISTORY_HINT);
    runs_free(&runs);
    return EXIT_RIGHT;
}

static exit_status carry_out(const invocation *call)
{
    return with_stored_reports(call, draw);
}

const command plot_command = {
    .name = "plot",
    .arguments = "FILE... -o OUT.svg|OUT.html [options]",
    .summary = "chart stored reports, as an image or as a page",
    .examples =
        "tbench plot run.json -o run.svg\n"
        "tbench plot run.json --chart roofline -o roofline.svg\n"
        "tbench plot run.json --variant fast,mkl --problem f32 --title 'Our node' -o race.svg\n"
        "tbench plot laptop.json server.json -o machines.html\n",
    .bit = FOR_PLOT,
    .carry_out = carry_out,
};
