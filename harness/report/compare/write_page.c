/* A comparison's tables, for people to read. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/report/compare/compare.h"
#include "harness/report/compare/steps.h"
#include "harness/report/figures.h"
#include "harness/report/grid.h"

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

/* ---- Summaries ---- */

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
    page_section(out, "What differs between the runs");
    page_grid(out, &table);
}

static void add_summaries(grid *table, const comparison *self, const summary_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        const comparison_summary *each = &list->items[i];
        if (each->matched == 0)
            continue;
        char *verdicts = NULL;
        for (row_verdict verdict = 0; verdict <= VERDICT_INCONCLUSIVE; verdict++)
            if (each->verdicts[verdict] > 0)
                text_append(&verdicts, "%s%zu %s", verdicts ? ", " : "", each->verdicts[verdict],
                            verdict_name(verdict));
        grid_take(table, TONE_PLAIN,
                  list == &self->widest.ops ? text_format("%s, most threads", each->name)
                                            : text_copy(each->name));
        grid_add(table, TONE_PLAIN, self->runs.count > 2 ? name_of_run(self, each->run) : "");
        grid_add(table, TONE_STRONG, figure_of_ratio(each->speedup.value).text);
        grid_add(table, TONE_QUIET,
                 each->matched > 1
                     ? figure_of_interval((estimate){NAN, each->least, each->most}).text
                     : "");
        grid_take(table, TONE_PLAIN, verdicts);
    }
}

/* The means by variant and by op. With more than FEW_RUNS runs, only the means by run. */
static void write_means(page *out, const comparison *self)
{
    bool by_run = self->runs.count > FEW_RUNS;
    grid table = grid_start("llrll", "variant|run|mean speed-up|least..most|results");
    add_summaries(&table, self, by_run ? &self->main.runs : &self->main.variants);
    if (!by_run)
        add_summaries(&table, self, &self->widest.variants);
    char *heading = self->runs.count == 2 ? text_format("Speed-up of %s over %s",
                                                        name_of_run(self, 1), name_of_run(self, 0))
                                          : text_format("Speed-up over %s", name_of_run(self, 0));
    page_section(out, heading);
    page_grid(out, &table);
    free(heading);
    if (by_run || self->main.ops.count < self->runs.count)
        return;
    table = grid_start("llrll", "op|run|mean speed-up|least..most|results");
    add_summaries(&table, self, &self->main.ops);
    add_summaries(&table, self, &self->widest.ops);
    page_gap(out);
    page_grid(out, &table);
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
    page_section(out, "Like machines, against their median");
    page_grid(out, &table);
}

void comparison_write_summaries(page *out, const comparison *self)
{
    if (self->matched + self->widest.rows.count > 0)
        write_means(out, self);
    if (self->node_count > 0)
        write_nodes(out, self);
    if (self->difference_count > 0)
        write_differences(out, self);
}

/* ---- Rows ---- */

static void add_time(grid *table, const result *side)
{
    if (result_is_timed(side))
        grid_add(table, TONE_PLAIN, figure_of_seconds(side->seconds.value).text);
    else
        grid_add(table, TONE_QUIET, side ? status_name(side->status) : "-");
}

static char *text_of_threads(const comparison_row *row)
{
    const result *old = row->baseline.result, *now = row->later.result;
    if (old && old->threads != now->threads)
        return text_format("%d, %d", old->threads, now->threads);
    return text_format("%d", now->threads);
}

/* Each side's share of its machine's peak. Times say which machine is faster, and these say which
 * is better used. */
static char *text_of_shares(const comparison_row *row)
{
    const entry *old = &row->baseline, *now = &row->later;
    if (isnan(row->speedup.value) || isnan(old->result->efficiency + now->result->efficiency))
        return NULL;
    if (same_machine(old->report, now->report))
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
    grid_add(table, row->too_slow ? TONE_BAD : tone_of(row->verdict),
             row_is_fair(row) ? verdict_name(row->verdict) : "other version");
    /* Whichever probe moved more. */
    bool by_traffic = fabs(log(row->traffic_probe)) > fabs(log(row->probe));
    grid_add(table, TONE_QUIET, figure_of_ratio(by_traffic ? row->traffic_probe : row->probe).text);
    grid_take(table, TONE_PLAIN, text_of_shares(row));
}

static bool is_unpaired(const comparison_row *row)
{
    return row->verdict == VERDICT_MISSING || row->verdict == VERDICT_NEW;
}

/* Adds the rows to the tables of their problems. Rows that only passed are left out, since two
 * reports of `tbench check` have thousands. */
static void sort_rows(const comparison *self, const row_list *rows, group_list *problems,
                      grid **tables)
{
    for (size_t i = 0; i < rows->count; i++) {
        const comparison_row *row = &rows->items[i];
        if (!row->later.result || is_unpaired(row) || row->verdict == VERDICT_PASSED)
            continue;
        size_t known = problems->count, place = groups_place(problems, key_work(row_subject(row)));
        if (place == known) {
            *tables = grow(*tables, known, sizeof **tables);
            (*tables)[place] =
                grid_start("lrlrrrllrr", "variant|threads|run|baseline's time|time|speed-up|its "
                                         "bounds|verdict|core's speed|shares of peak");
            (*tables)[place].optional = "shares of peak|its bounds|core's speed";
        }
        add_row(&(*tables)[place], self, row);
    }
}

static void write_unpaired(page *out, const comparison *self, size_t run, row_verdict verdict)
{
    enum { MOST_NAMES = 8 };
    size_t count = self->main.runs.items[run].verdicts[verdict];
    group_list seen = {0};
    char *names = NULL;
    for (size_t i = 0; count > 0 && i < self->main.rows.count; i++) {
        const comparison_row *row = &self->main.rows.items[i];
        if (row->run != run || row->verdict != verdict)
            continue;
        const result *subject = row_subject(row)->result;
        char *name = text_format("%s on %s", subject->variant,
                                 figure_of_count((size_t)subject->threads, "thread").text);
        if (groups_tally(&seen, text_copy(name)) == 0 && seen.count <= MOST_NAMES + 1)
            text_append(&names, "%s%s", names ? ", " : "",
                        seen.count > MOST_NAMES ? "and more" : name);
        free(name);
    }
    if (names)
        page_note(out, TONE_QUIET, "%s in %s: %s (%s).", verdict == VERDICT_NEW ? "Only" : "Not",
                  name_of_run(self, run), figure_of_count(count, "result").text, names);
    groups_free(&seen);
    free(names);
}

void comparison_write_rows(page *out, const comparison *self)
{
    group_list problems = {0};
    grid *tables = NULL;
    sort_rows(self, &self->main.rows, &problems, &tables);
    sort_rows(self, &self->widest.rows, &problems, &tables);
    for (size_t i = 0; tables && i < problems.count; i++) {
        page_heading(out, "%s", problems.items[i].key);
        page_grid(out, &tables[i]);
    }
    free(tables);
    groups_free(&problems);

    page_gap(out);
    for (size_t run = 1; run < self->runs.count; run++) {
        size_t passed = self->main.runs.items[run].verdicts[VERDICT_PASSED];
        if (passed > 0)
            page_note(out, TONE_QUIET, "Correct in %s and the baseline, but not timed in both: %s.",
                      name_of_run(self, run), figure_of_count(passed, "result").text);
        write_unpaired(out, self, run, VERDICT_MISSING);
        write_unpaired(out, self, run, VERDICT_NEW);
    }
}
