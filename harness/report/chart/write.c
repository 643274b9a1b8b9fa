/* Charts as one SVG image, or with the machines and the tables as one HTML page. */
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/report/chart/canvas.h"
#include "harness/report/table.h"
#include "harness/report/writers.h"

/* Of one kind. A suite of a thousand problems would make a file that no viewer opens. */
enum { MOST_CHARTS = 48 };

static const char style[] =
    "body{font:15px/1.45 Helvetica,Arial,sans-serif;color:#222;background:#fff;max-width:960px;"
    "margin:2em auto;padding:0 1em;overflow-wrap:anywhere}\n"
    "h2{margin-top:2em;border-bottom:1px solid #ccc}h3{font-size:1em;margin:1.6em 0 .4em}\n"
    "svg{display:block;max-width:100%;height:auto;margin:1em 0;break-inside:avoid}\n"
    "table{display:block;overflow-x:auto;border-collapse:collapse;font-size:14px;"
    "font-variant-numeric:tabular-nums;white-space:nowrap}\n"
    "th,td{padding:.15em .6em;border-bottom:1px solid #e4e4e4}th{font-weight:normal}\n"
    "pre{background:#f4f4f4;padding:.5em;overflow-x:auto}p{margin:.4em 0}\n"
    ".l{text-align:left}.r{text-align:right}.strong{font-weight:bold}.quiet{color:#666}\n"
    ".good{color:#0072b2}.warning{color:#9a5b00}.bad{color:#b03000;font-weight:bold}\n";

/* The charts one below another, and then the remark, if there is one. */
static void write_image(FILE *stream, const chart *charts, size_t count, const char *remark)
{
    char *body;
    size_t length;
    double height = 0;
    FILE *canvas = allocated(open_memstream(&body, &length));
    for (size_t i = 0; i < count; i++) {
        bool bars = charts[i].shape == SHAPE_BARS || charts[i].shape == SHAPE_RATIO_BARS;
        fprintf(canvas, "<g transform=\"translate(0 %.0f)\">\n", height);
        height += (bars                                ? draw_bars
                   : charts[i].shape == SHAPE_HEAT_MAP ? draw_heat_map
                                                       : draw_plot)(canvas, &charts[i]);
        fputs("</g>\n", canvas);
    }
    if (remark) {
        draw_text(canvas, MARGIN, height + MARGIN, remark, (text_style){.colour = FAINT_INK});
        height += 2 * MARGIN;
    }
    fclose(canvas);

    fprintf(stream,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%.0f\" "
            "viewBox=\"0 0 %d %.0f\" role=\"img\" font-family=\"Helvetica, Arial, sans-serif\" "
            "font-size=\"%d\">\n<title>",
            CHART_WIDTH, height, CHART_WIDTH, height, FONT);
    write_xml_text(stream, count ? charts->title : remark);
    fprintf(stream, "</title>\n<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n%s</svg>\n",
            body);
    free(body);
}

static size_t count_shown(const chart_list *charts)
{
    return charts->count < MOST_CHARTS ? charts->count : MOST_CHARTS;
}

static char *remark_on_the_rest(const chart_list *charts)
{
    if (charts->count <= MOST_CHARTS)
        return NULL;
    return text_format("These are the first %d of %zu charts.", MOST_CHARTS, charts->count);
}

void write_svg(FILE *stream, const output_content *content)
{
    run_list runs = runs_of(content->reports, content->count);
    chart_list charts = {0};
    failure why;
    char *remark = charts_choose(&charts, &runs, content->chart, &why)
                       ? remark_on_the_rest(&charts)
                       : text_format("No chart: %s.", why.text);
    write_image(stream, charts.items, count_shown(&charts), remark);
    free(remark);
    charts_free(&charts);
    runs_free(&runs);
}

bool output_check_chart(const output_content *content, failure *why)
{
    run_list runs = runs_of(content->reports, content->count);
    chart_list charts = {0};
    bool ok = charts_choose(&charts, &runs, content->chart, why);
    charts_free(&charts);
    runs_free(&runs);
    return ok;
}

static void write_section(page *out, const chart_kind *kind, const run_list *runs)
{
    chart_list charts = {0};
    kind->make(&charts, runs);
    if (charts.count > 0)
        fprintf(out->stream, "<h2>%s</h2>\n", kind->heading);
    for (size_t i = 0; i < count_shown(&charts); i++)
        write_image(out->stream, &charts.items[i], 1, NULL);
    char *remark = remark_on_the_rest(&charts);
    if (remark)
        page_note(out, TONE_QUIET, "%s", remark);
    free(remark);
    charts_free(&charts);
}

static void write_provenance(page *out, const report *source)
{
    char *command = NULL;
    for (size_t i = 0; i < source->run.command.count; i++) {
        char *word = text_for_shell(source->run.command.items[i]);
        text_append(&command, "%s%s", i ? " " : "", word);
        free(word);
    }
    table_of_machine(out, &source->machine);
    page_heading(out, "Run");
    page_note(out, TONE_PLAIN, "%s\ntbench %s %s\n%s %s", or_empty(source->run.started),
              or_empty(source->tbench.version), or_empty(source->tbench.commit),
              or_empty(source->tbench.compiler), or_empty(source->tbench.cflags));
    if (command)
        page_command(out, command);
    free(command);
}

void write_html(FILE *stream, const output_content *content)
{
    page out = {.stream = stream, .markup = MARKUP_HTML};
    run_list runs = runs_of(content->reports, content->count);
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<title>tbench report</title>\n",
          stream);
    fprintf(stream, "<style>\n%s</style>\n</head>\n<body>\n<h1>tbench report</h1>\n", style);
    page_note(&out, TONE_QUIET,
              "Points and bars are medians; bands and whiskers are 95%% intervals.");
    for (const chart_kind *kind = chart_kinds; kind->name; kind++)
        if (!content->chart || text_equal(content->chart, kind->name))
            write_section(&out, kind, &runs);

    fputs("<h2>Machines</h2>\n", stream);
    for (size_t i = 0; i < content->count; i++)
        write_provenance(&out, &content->reports[i]);
    fputs("<h2>Results</h2>\n", stream);
    for (size_t i = 0; i < content->count; i++)
        table_of_report(&out, &content->reports[i]);
    fputs("</body>\n</html>\n", stream);
    runs_free(&runs);
}
