#include "harness/report/output.h"

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/report/chart/kinds.h"
#include "harness/report/compare/compare.h"
#include "harness/report/table.h"
#include "harness/report/writers.h"

static const struct {
    const char *name, *extension;
    void (*write)(FILE *stream, const output_content *content);
} formats[] = {
    [FORMAT_TABLE] = {"table", NULL, write_table},
    [FORMAT_JSON] = {"json", ".json", write_json},
    [FORMAT_CSV] = {"csv", ".csv", write_csv},
    [FORMAT_MARKDOWN] = {"md", ".md", write_markdown},
    [FORMAT_GBENCH] = {"gbench", NULL, write_gbench},
    [FORMAT_SVG] = {"svg", ".svg", write_svg},
    [FORMAT_HTML] = {"html", ".html", write_html},
    [FORMAT_HEADER] = {"header", ".h", write_header},
};

bool output_format_named(const char *name, output_format *format, failure *why)
{
    const char *names[COUNT_OF(formats)];
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        names[i] = formats[i].name;

    size_t index = FORMAT_MARKDOWN;
    if (!text_equal(name, "markdown") &&
        !text_choose("format", name, names, COUNT_OF(names), &index, why))
        return false;
    *format = (output_format)index;
    return true;
}

bool output_format_of_path(const char *path, output_format *format, failure *why)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i].extension && text_ends_with(path, formats[i].extension)) {
            *format = (output_format)i;
            return true;
        }
    return fail(why, "cannot tell the format of '%s': end it in .json, .csv, .md, .svg or .html",
                path);
}

static comparison plain_comparison(const output_content *content)
{
    return comparison_of(content->reports, content->count,
                         (comparison_settings){.fail_slower = NAN});
}

void output_write(FILE *stream, output_format format, const output_content *content)
{
    if ((format != FORMAT_SVG && format != FORMAT_HTML) || content->compared) {
        formats[format].write(stream, content);
        return;
    }
    comparison compared = plain_comparison(content);
    output_content charted = *content;
    charted.compared = &compared;
    formats[format].write(stream, &charted);
    comparison_free(&compared);
}

bool output_check_chart(const output_content *content, failure *why)
{
    comparison compared = plain_comparison(content);
    chart_list charts = charts_for(&compared);
    bool ok = charts_choose(&charts, content->chart, why);
    charts_free(&charts);
    comparison_free(&compared);
    return ok;
}

typedef struct {
    output_format format;
    const output_content *content;
} output_job;

static void write_job(FILE *stream, const void *data)
{
    const output_job *job = data;
    output_write(stream, job->format, job->content);
}

bool output_save(const char *path, const output_content *content, failure *why)
{
    output_job job = {.content = content};
    return output_format_of_path(path, &job.format, why) &&
           file_replace(path, write_job, &job, why);
}

void output_write_machine(FILE *stream, const report_machine *machine, terminal shown_on)
{
    page out = page_for(stream, FORMAT_TABLE, shown_on);
    table_of_machine(&out, machine);
}
