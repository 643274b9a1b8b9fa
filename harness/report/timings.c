#include "harness/report/timings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/report/figures.h"
#include "harness/report/grid.h"

#define CONTRADICTION 1.5

const result *baseline_among(const group *problem, const result *row)
{
    const result *found = NULL;
    for (size_t i = 0; row->baseline && i < problem->count; i++) {
        const result *each = problem->entries[i].result;
        if (!result_is_timed(each) || strcmp(each->variant, row->baseline) != 0 ||
            (found && strcmp(each->params, found->params) != 0))
            continue;
        if (each->threads == row->threads)
            return each;
        found = !found || each->threads < found->threads ? each : found;
    }
    return found;
}

bool speedup_contradicts_times(const group *problem, const result *row)
{
    const result *baseline = baseline_among(problem, row);
    double of_times = baseline ? baseline->seconds.value / row->seconds.value : NAN;
    return fabs(log(row->speedup.value / of_times)) > log(CONTRADICTION);
}

/* What a table has to show, given all its rows. */
typedef struct {
    bool compares, has_failure, is_streaming, has_doubt;
} layout;

static layout layout_of(const group *problem)
{
    layout self = {0};
    for (size_t i = 0; i < problem->count; i++) {
        const result *row = problem->entries[i].result;
        self.compares |= row->speedup.value > 0 && baseline_among(problem, row) != row &&
                         (strcmp(row->variant, or_empty(row->baseline)) != 0 ||
                          strcmp(row->params, problem->entries->result->params) != 0);
        self.has_failure |= row->status != STATUS_OK;
        self.is_streaming = !result_counts_in_flops(row);
        self.has_doubt |= speedup_contradicts_times(problem, row);
    }
    return self;
}

static page_tone tone_of(estimate ratio)
{
    return ratio.low > 1 ? TONE_GOOD : ratio.high < 1 ? TONE_WARNING : TONE_PLAIN;
}

static void add_speedup(grid *table, const group *problem, const result *row, bool compares)
{
    bool is_baseline = baseline_among(problem, row) == row;
    estimate speedup = compares && !is_baseline ? row->speedup : (estimate){NAN, NAN, NAN};
    if (compares && is_baseline)
        grid_add(table, TONE_QUIET, "baseline");
    else if (speedup_contradicts_times(problem, row))
        grid_take(table, TONE_BAD, text_format("%s?", figure_of_ratio(speedup.value).text));
    else
        grid_add(table, tone_of(speedup), figure_of_ratio(speedup.value).text);
    grid_add(table, TONE_QUIET, figure_of_interval(speedup).text);
}

static const char *name_of_limit(const char *bound)
{
    static const char *const names[][2] = {{"fma", "arithmetic"}, {"int8", "integers"},
                                           {"l1", "L1 cache"},    {"l2", "L2 cache"},
                                           {"l3", "L3 cache"},    {"dram", "memory"}};
    for (size_t i = 0; bound && i < sizeof names / sizeof *names; i++)
        if (strcmp(bound, names[i][0]) == 0)
            return names[i][1];
    return bound;
}

static void add_timing(grid *table, const group *problem, const result *row, layout shown)
{
    grid_add(table, TONE_PLAIN, figure_of_seconds(row->seconds.value).text);
    grid_add(table, TONE_QUIET, figure_of_margin(row->seconds).text);
    grid_add(table, TONE_PLAIN, figure_of_number(row->gflops).text);
    grid_add(table, TONE_PLAIN, figure_of_number(row->gbps).text);
    add_speedup(table, problem, row, shown.compares);
    grid_add(table, tone_of(row->scaling),
             figure_of_ratio(row->threads > 1 ? row->scaling.value : NAN).text);
    /* If the only other row is both the baseline and the previous step, the gain would just repeat
     * the speed-up. */
    bool has_gain =
        row->gain.value > 0 && (problem->count > 2 || row->gain.value != row->speedup.value);
    grid_take(table, tone_of(row->gain),
              has_gain ? text_format("%-6s over %s", figure_of_ratio(row->gain.value).text,
                                     row->builds_on)
                       : NULL);
    grid_add(table, TONE_PLAIN, figure_of_share(row->efficiency).text);
    grid_add(table, TONE_QUIET, name_of_limit(row->bound));
    /* On the host, setting up is an allocation or two, which is not worth a column. */
    grid_add(table, TONE_PLAIN, figure_of_seconds(row->device ? row->setup_seconds : NAN).text);
    grid_add(table, TONE_PLAIN, figure_of_seconds(row->transfer_seconds).text);
}

void table_of_timings(page *out, const group *problem)
{
    layout shown = layout_of(problem);
    grid table = grid_start("lrllrrrrrlrlrlrr",
                            "variant|threads|status|caveats|time per call|time +/-|GFLOP/s|GB/s|"
                            "speed-up|its 95% interval|speed-up by threads|gain of the step|"
                            "share of peak|peak of|set-up time|copying time");
    const char *rate = shown.is_streaming ? "GB/s" : "GFLOP/s",
               *other = shown.is_streaming ? "GFLOP/s" : "GB/s";
    char *optional = text_format("%s|gain of the step|its 95%% interval|time +/-|%sshare of "
                                 "peak|set-up time|copying time|peak of|%s",
                                 rate, shown.has_failure ? "" : "status|", other);
    table.optional = optional;
    for (size_t i = 0; i < problem->count; i++) {
        const result *row = problem->entries[i].result;
        grid_take(&table, TONE_PLAIN, key_variant(&problem->entries[i]));
        grid_take(&table, TONE_PLAIN, text_format("%d", row->threads));
        grid_add(&table, row->status == STATUS_OK ? TONE_GOOD : TONE_BAD, status_name(row->status));
        grid_take(&table, TONE_WARNING, result_caveat_kinds(row));
        if (row->status == STATUS_OK)
            add_timing(&table, problem, row, shown);
        grid_end_row(&table);
    }
    page_grid(out, &table);
    if (shown.has_doubt)
        page_note(out, TONE_BAD,
                  "A speed-up marked ? contradicts the two times: other work disturbed most of the "
                  "calls. Trust neither, and run it again.");
    free(optional);
}
