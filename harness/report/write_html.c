/* Reports as one page: the answer and the machines first, and the detail folded away. */
#include <stdlib.h>
#include <string.h>

#include "harness/report/chart/image.h"
#include "harness/report/chart/kinds.h"
#include "harness/report/compare/compare.h"
#include "harness/report/conclusions.h"
#include "harness/report/figures.h"
#include "harness/report/grid.h"
#include "harness/report/history/write.h"
#include "harness/report/html.h"
#include "harness/report/table.h"
#include "harness/report/writers.h"

/* Charts beyond OPEN_CHARTS start folded, and so does a table of more than OPEN_RESULTS results. */
enum { OPEN_CHARTS = 4, OPEN_RESULTS = 40 };

typedef struct {
    const output_content *content;
    const run_list *runs;
    history history; /* set only for a history page */
} page_subject;

static bool is_comparison(const page_subject *self)
{
    return self->runs->count > 1 && !self->history.runs;
}

/* ---- The opening ---- */

/* A row for each run, or with more than FEW_RUNS runs, for each distinct machine. */
static void write_machines(page *out, const run_list *runs)
{
    group_list seen = {0};
    grid table = grid_start("llrrr", "run|CPU|cores|a core's peak GFLOP/s|a core's memory GB/s");
    for (const named_run *run = runs->items; run < runs->items + runs->count; run++) {
        const report_machine *machine = &run->first->machine;
        if (groups_tally(&seen, text_format("%s\n%d", or_empty(machine->cpu), machine->cores)) >
                0 &&
            runs->count > FEW_RUNS)
            continue;
        grid_add(&table, TONE_PLAIN, runs->count > FEW_RUNS ? "" : run->name);
        grid_take(&table, TONE_PLAIN, machine_cpu_name(machine));
        grid_take(&table, TONE_PLAIN,
                  machine->cores > 0 ? text_format("%d", machine->cores) : NULL);
        grid_add(&table, TONE_PLAIN, figure_of_number(machine_ceiling(machine, 1, "fma")).text);
        grid_add(&table, TONE_PLAIN, figure_of_number(machine_ceiling(machine, 1, "dram")).text);
    }
    page_grid(out, &table);
    groups_free(&seen);
}

static void write_opening(page *out, const void *subject)
{
    const page_subject *self = subject;
    if (self->history.runs) {
        history_write_answer(out, &self->history);
    } else if (is_comparison(self)) {
        comparison_write_answer(out, self->content->compared);
    } else {
        if (self->content->count == 1)
            conclusions_write(out, self->content->reports);
        write_warnings(out, self->runs);
    }
    write_machines(out, self->runs);
}

/* ---- The body ---- */

static void write_figures(page *out, const chart_list *charts, size_t start, size_t end)
{
    for (size_t i = start; i < end && i < charts->count; i++) {
        fputs("<figure>", out->stream);
        image_write(out->stream, &(image){.charts = &charts->items[i], .count = 1});
        fputs("</figure>\n", out->stream);
    }
}

static void write_charts(page *out, const page_subject *self, const chart_kind *kind, bool is_main)
{
    chart_list charts = charts_for(self->content->compared);
    kind->make(&charts, self->runs);
    size_t open = is_main ? OPEN_CHARTS : 0;
    if (is_main && charts.count > 0)
        page_section(out, kind->heading);
    write_figures(out, &charts, 0, open);
    if (charts.count > open) {
        char *summary = text_format("%s: %s", is_main ? "More" : kind->heading,
                                    figure_of_count(charts.count - open, "chart").text);
        char *remark = remark_on_the_rest(&charts);
        page_fold(out, summary);
        write_figures(out, &charts, open, MOST_CHARTS);
        if (remark)
            page_note(out, TONE_QUIET, "%s", remark);
        page_end_fold(out);
        free(remark);
        free(summary);
    }
    charts_free(&charts);
}

/* The other kinds of chart, folded. With several runs, it leaves out the ladder and parameter
 * charts, which show only one run each. */
static void write_other_charts(page *out, const page_subject *self, const chart_kind *shown)
{
    page_section(out, "More charts");
    page_note(out, TONE_QUIET,
              "Points and bars are medians. Bands and whiskers are 95%% intervals, and end in an "
              "arrow where they are cut.");
    for (const chart_kind *kind = chart_kinds; kind->name; kind++) {
        bool is_of_one_run = kind->make == chart_ladders || kind->make == chart_parameters;
        if (kind != shown && kind->make != chart_histories &&
            !(is_of_one_run && self->runs->count > 1))
            write_charts(out, self, kind, false);
    }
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

static void write_results(page *out, const report *source)
{
    bool is_folded = source->result_count > OPEN_RESULTS && !report_is_in_mode(source, "grade");
    page_section(out, "Results");
    if (is_folded)
        page_fold(out, figure_of_count(source->result_count, "result").text);
    table_of_results(out, source);
    if (is_folded)
        page_end_fold(out);
}

static void write_reports(page *out, const output_content *content)
{
    page_section(out, content->count > 1 ? "Each report" : "Machine");
    for (const report *each = content->reports; each < content->reports + content->count; each++) {
        page_fold(out, content->count > 1 && each->path ? each->path
                                                        : "The machine, the build and the command");
        write_provenance(out, each);
        if (content->count > 1)
            table_of_report(out, each);
        page_end_fold(out);
    }
}

static const chart_kind *main_kind(const output_content *content)
{
    for (const chart_kind *kind = chart_kinds; content->chart && kind->name; kind++)
        if (text_equal(content->chart, kind->name))
            return kind;
    return chart_kind_suiting(content->compared);
}

static void write_body(page *out, const void *subject)
{
    const page_subject *self = subject;
    const output_content *content = self->content;
    const chart_kind *kind = main_kind(content);
    bool is_class = content->count == 1 && report_is_in_mode(content->reports, "grade");
    if (is_class)
        write_results(out, content->reports);
    if (self->history.change_count > 0) {
        page_section(out, "Changes");
        history_write_changes(out, &self->history);
    }
    write_charts(out, self, kind, true);
    if (is_comparison(self)) {
        comparison_write_summaries(out, content->compared);
        page_section(out, "Problem by problem");
        page_fold(out, "Each result beside the baseline's");
        comparison_write_rows(out, content->compared);
        page_end_fold(out);
    }
    if (content->count == 1 && !is_class)
        write_results(out, content->reports);
    if (!content->chart && !is_class)
        write_other_charts(out, self, kind);
    if (!self->history.runs)
        write_reports(out, content);
}

static char *title_of(const page_subject *self)
{
    const run_list *runs = self->runs;
    if (self->content->title)
        return text_copy(self->content->title);
    if (self->history.runs)
        return text_format("tbench: the history of %zu runs", runs->count);
    if (runs->count > 1)
        return text_format("tbench: %s against %s",
                           runs->count == 2 ? runs->items[1].name
                                            : figure_of_count(runs->count - 1, "run").text,
                           runs->items->name);
    return text_format("tbench: %s", runs->count ? runs->items->name : "no runs");
}

void write_html(FILE *stream, const output_content *content)
{
    page_subject self = {.content = content, .runs = &content->compared->runs};
    if (content->chart && text_equal(content->chart, "history"))
        self.history = history_of(self.runs);
    char *title = title_of(&self);
    html_write_page(stream, title, write_opening, write_body, &self);
    history_free(&self.history);
    free(title);
}
