/* A comparison laid out for people to read. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/report/compare/steps.h"
#include "harness/report/figures.h"

static page_tone tone_of(row_verdict verdict)
{
    static const page_tone tones[VERDICT_COUNT] = {
        [VERDICT_FASTER] = TONE_GOOD, [VERDICT_SLOWER] = TONE_WARNING,
        [VERDICT_BROKEN] = TONE_BAD,  [VERDICT_FAILING] = TONE_WARNING,
        [VERDICT_FIXED] = TONE_GOOD,  [VERDICT_MISSING] = TONE_WARNING,
    };
    return tones[verdict];
}

static const char *name_of_run(const comparison *self, size_t run)
{
    return self->runs.items[run].name;
}

static void write_differences(page *out, const comparison *self)
{
    grid table = grid_start("lll", "what differs|in|is");
    for (size_t i = 0; i < self->difference_count; i++) {
        const comparison_difference *item = &self->differences[i];
        bool repeats = i > 0 && strcmp(item->what, item[-1].what) == 0;
        grid_add(&table, TONE_PLAIN, repeats ? "" : item->what);
        grid_add(&table, TONE_PLAIN, name_of_run(self, item->run));
        grid_add(&table, TONE_PLAIN, *item->value ? item->value : "not recorded");
    }
    page_grid(out, &table);
}

static void write_introduction(page *out, const comparison *self)
{
    if (self->runs.count == 1) {
        page_heading(out, "%s", name_of_run(self, 0));
        page_note(out, TONE_PLAIN,
                  "These are the shards of one run, so no row has a twin. To "
                  "compare two runs, give the files of both.");
    } else {
        page_heading(out, "%s against %s",
                     self->runs.count == 2 ? name_of_run(self, 1)
                                           : figure_of_count(self->runs.count - 1, "run").text,
                     name_of_run(self, 0));
    }
    write_differences(out, self);
    for (size_t i = 0; i < self->runs.count; i++) {
        const named_run *run = &self->runs.items[i];
        if (run->report_count < run->shard_count)
            page_note(out, TONE_WARNING, "%s is incomplete: it has %zu of its %zu shards.",
                      run->name, run->report_count, run->shard_count);
        else if (!run->complete)
            page_note(out, TONE_WARNING, "%s is incomplete: it did not finish.", run->name);
    }
}

static void add_time(grid *table, const result *side)
{
    if (result_is_timed(side))
        grid_add(table, TONE_PLAIN, figure_of_seconds(side->seconds.value).text);
    else
        grid_add(table, TONE_QUIET, side ? status_name(side->status) : "-");
}

static char *text_of_threads(const comparison_row *row)
{
    const result *old = row->baseline.result, *now = row_subject(row)->result;
    if (old && old->threads != now->threads)
        return text_format("%d, %d", old->threads, now->threads);
    return text_format("%d", now->threads);
}

/* Across machines, times say which machine is faster, and these which is better used. */
static char *text_of_shares(const comparison_row *row)
{
    const entry *old = &row->baseline, *now = &row->later;
    if (isnan(row->speedup.value) || isnan(old->result->efficiency + now->result->efficiency))
        return NULL;
    const report_machine *a = &old->report->machine, *b = &now->report->machine;
    if (same_hardware(old, now) && a->cores == b->cores &&
        strcmp(or_empty(a->host), or_empty(b->host)) == 0)
        return NULL;
    return text_format("%s, %s", figure_of_share(old->result->efficiency).text,
                       figure_of_share(now->result->efficiency).text);
}

static void add_row(grid *table, const comparison *self, const comparison_row *row)
{
    grid_take(table, TONE_PLAIN, key_variant(row_subject(row)));
    grid_take(table, TONE_PLAIN, text_of_threads(row));
    grid_add(table, TONE_PLAIN, self->runs.count > 2 ? name_of_run(self, row->run) : "");
    add_time(table, row->baseline.result);
    add_time(table, row->later.result);
    grid_add(table, tone_of(row->verdict), figure_of_ratio(row->speedup.value).text);
    grid_add(table, TONE_QUIET, figure_of_interval(row->speedup).text);
    grid_add(table, row->too_slow ? TONE_BAD : tone_of(row->verdict), verdict_name(row->verdict));
    grid_add(table, TONE_QUIET, figure_of_ratio(row->probe).text);
    grid_take(table, TONE_PLAIN, text_of_shares(row));
}

/* Writes the rows that share a problem with the one at `start`, and returns where they end. */
static size_t write_problem(page *out, const comparison *self, size_t start)
{
    const char *title = row_subject(&self->rows[start])->result->problem;
    grid table = grid_start("lrlrrrllrr", "variant|threads|run|baseline|time|speed-up|interval|"
                                          "verdict|probe|rooflines");
    size_t end = start, shown = 0;
    for (; end < self->row_count; end++) {
        if (strcmp(row_subject(&self->rows[end])->result->problem, title) != 0)
            break;
        /* Two checks have thousands of these, and the summary counts them. */
        if (self->rows[end].verdict != VERDICT_PASSED) {
            add_row(&table, self, &self->rows[end]);
            shown++;
        }
    }
    if (shown > 0)
        page_heading(out, "%s", title);
    page_grid(out, &table);
    return end;
}

static void write_summary(page *out, const comparison *self)
{
    grid table = grid_start("lrlrl", "run|geometric mean|interval|of rows|verdicts");
    for (size_t run = 1; run < self->runs.count; run++) {
        const comparison_summary *summary = &self->summaries[run];
        char *verdicts = NULL;
        for (row_verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
            if (summary->verdicts[verdict] > 0)
                text_append(&verdicts, "%s%zu %s", verdicts ? ", " : "", summary->verdicts[verdict],
                            verdict_name(verdict));
        grid_add(&table, TONE_PLAIN, name_of_run(self, run));
        grid_add(&table, TONE_STRONG, figure_of_ratio(summary->speedup.value).text);
        grid_add(&table, TONE_QUIET, figure_of_interval(summary->speedup).text);
        grid_take(&table, TONE_PLAIN, text_format("%zu", summary->matched));
        grid_take(&table, TONE_PLAIN, verdicts);
    }
    page_heading(out, "Speed-up over %s", name_of_run(self, 0));
    page_grid(out, &table);
    if (self->matched == 0)
        page_note(out, TONE_WARNING, "No result was timed in both the baseline and a later run.");
}

static void write_nodes(page *out, const comparison *self)
{
    grid table = grid_start("llrll", "host|CPU|speed|judged by|");
    for (size_t i = 0; i < self->node_count; i++) {
        const comparison_node *node = &self->nodes[i];
        grid_add(&table, TONE_PLAIN, node->report->machine.host);
        grid_add(&table, TONE_QUIET, node->report->machine.cpu);
        grid_add(&table, TONE_PLAIN, figure_of_ratio(node->speed).text);
        grid_add(&table, TONE_QUIET, node->basis);
        grid_add(&table, TONE_BAD, node->slow ? "slow node" : "");
    }
    page_heading(out, "Like machines, against their median");
    page_grid(out, &table);
}

static void write_alarm(page *out, const comparison *self, const comparison_row *row)
{
    const result *now = row->later.result;
    char *variant = key_variant(&row->later);
    char *place = text_format("%s: %s, %s, %s", name_of_run(self, row->run), now->problem, variant,
                              figure_of_count((size_t)now->threads, "thread").text);
    if (row->too_slow)
        page_note(out, TONE_BAD, "%s: at least %s slower, and the limit is %s", place,
                  figure_of_share(1 / row->speedup.high - 1).text,
                  figure_of_share(self->settings.fail_slower).text);
    else
        page_note(out, TONE_BAD, "%s: now %s%s%s", place, status_name(now->status),
                  now->reason ? ": " : "", or_empty(now->reason));
    if (now->reproduce)
        page_command(out, now->reproduce);
    free(place);
    free(variant);
}

void write_comparison_page(page *out, const comparison *self)
{
    write_introduction(out, self);
    for (size_t i = 0; i < self->row_count;)
        i = write_problem(out, self, i);
    if (self->runs.count > 1)
        write_summary(out, self);
    if (self->node_count > 0)
        write_nodes(out, self);
    if (self->broken + self->too_slow > 0)
        page_heading(out, "Regressions");
    for (size_t i = 0; i < self->row_count; i++)
        if (self->rows[i].verdict == VERDICT_BROKEN || self->rows[i].too_slow)
            write_alarm(out, self, &self->rows[i]);
}
