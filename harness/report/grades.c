#include "harness/report/grades.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/report/figures.h"
#include "harness/report/grid.h"

static grade grade_of(const group *results)
{
    grade self = {.first = results->entries->result};
    int threads = 0;
    for (const entry *item = results->entries; item < results->entries + results->count; item++) {
        threads = item->result->threads > threads ? item->result->threads : threads;
        if (!self.fault.result && item->result->status != STATUS_OK)
            self.fault = *item;
    }
    for (const entry *item = results->entries; item < results->entries + results->count; item++)
        if (item->result->threads == threads) {
            self.seconds += log(item->result->seconds.value);
            self.gflops += log(item->result->gflops);
            self.gbps += log(item->result->gbps);
            group_add(&self.widest, *item);
        }
    double count = self.fault.result ? NAN : (double)self.widest.count;
    self.seconds = exp(self.seconds / count);
    self.gflops = exp(self.gflops / count);
    self.gbps = exp(self.gbps / count);
    return self;
}

static int compare_known_first(double a, double b)
{
    return isnan(a) || isnan(b) ? !!isnan(a) - !!isnan(b) : (a > b) - (a < b);
}

static int by_rank(const void *first, const void *second)
{
    const grade *a = first, *b = second;
    int order = compare_known_first(a->first->rank, b->first->rank);
    order = order ? order : compare_known_first(a->seconds, b->seconds);
    return order ? order : strverscmp(a->first->variant, b->first->variant);
}

grade_list grades_of(const report *source)
{
    group all = {0};
    group_add_report(&all, source, 0);
    group_list submissions = groups_of(&all, key_variant), problems = groups_of(&all, key_problem);
    grade_list self = {
        allocate(submissions.count, sizeof *self.items), submissions.count, problems.count,
        problems.count == 1 ? text_copy(problems.items->key)
                            : text_format("The geometric mean of %zu problems", problems.count)};
    double best = INFINITY;
    for (size_t i = 0; i < self.count; i++) {
        self.items[i] = grade_of(&submissions.items[i]);
        best = self.items[i].first->rank > 0 ? fmin(best, self.items[i].seconds) : best;
    }
    for (size_t i = 0; i < self.count; i++)
        self.items[i].share_of_best = best / self.items[i].seconds;
    qsort(self.items, self.count, sizeof *self.items, by_rank);
    groups_free(&problems);
    groups_free(&submissions);
    group_free(&all);
    return self;
}

void grades_free(grade_list *self)
{
    for (size_t i = 0; i < self->count; i++)
        group_free(&self->items[i].widest);
    free(self->items);
    free(self->task);
}

static const char *status_of(const grade *self)
{
    return status_name(self->fault.result ? self->fault.result->status : STATUS_OK);
}

static size_t count_of_rank(const grade_list *self, double rank)
{
    size_t count = 0;
    for (size_t i = 0; i < self->count; i++)
        count += self->items[i].first->rank == rank;
    return count;
}

void grades_write_table(page *out, const grade_list *self)
{
    grid table = grid_start(
        "llllrrrr", "rank|submission|status|caveats|time per call|GFLOP/s|GB/s|share of the best");
    for (const grade *each = self->items; each < self->items + self->count; each++) {
        double rank = each->first->rank;
        bool in_flops = result_counts_in_flops(each->first);
        grid_take(&table, TONE_STRONG,
                  rank > 0 ? text_format("%.0f%s", rank, count_of_rank(self, rank) > 1 ? "=" : "")
                           : NULL);
        grid_take(&table, TONE_PLAIN, key_variant(&(entry){.result = each->first}));
        grid_add(&table, each->fault.result ? TONE_BAD : TONE_GOOD, status_of(each));
        grid_take(&table, TONE_WARNING, result_caveat_kinds(each->first));
        grid_add(&table, TONE_PLAIN, figure_of_seconds(each->seconds).text);
        grid_add(&table, TONE_PLAIN, figure_of_number(in_flops ? each->gflops : NAN).text);
        grid_add(&table, TONE_PLAIN, figure_of_number(in_flops ? NAN : each->gbps).text);
        grid_add(&table, TONE_PLAIN, figure_of_share(each->share_of_best).text);
    }
    page_heading(out, "%s", self->task);
    page_grid(out, &table);
}

typedef struct {
    grade own;
    double rank;
    const char *variant, *params, *source, *status, *reason, *reproduce;
} flat_grade;

static const field grade_fields[] = {
    {"rank", FIELD_NUMBER, offsetof(flat_grade, rank)},
    {"variant", FIELD_TEXT, offsetof(flat_grade, variant)},
    {"params", FIELD_TEXT, offsetof(flat_grade, params)},
    {"status", FIELD_TEXT, offsetof(flat_grade, status)},
    {"seconds", FIELD_NUMBER, offsetof(flat_grade, own.seconds)},
    {"gflops", FIELD_NUMBER, offsetof(flat_grade, own.gflops)},
    {"gbps", FIELD_NUMBER, offsetof(flat_grade, own.gbps)},
    {"share_of_best", FIELD_NUMBER, offsetof(flat_grade, own.share_of_best)},
    {"reason", FIELD_TEXT, offsetof(flat_grade, reason)},
    {"reproduce", FIELD_TEXT, offsetof(flat_grade, reproduce)},
    {"source", FIELD_TEXT, offsetof(flat_grade, source)},
    {0},
};

void grades_write_csv(csv *out, const report *source)
{
    grade_list grades = grades_of(source);
    csv_add_record(out, grade_fields, NULL);
    csv_end_row(out);
    for (const grade *each = grades.items; each < grades.items + grades.count; each++) {
        const result *shown = each->fault.result ? each->fault.result : each->first;
        csv_add_record(out, grade_fields,
                       &(flat_grade){*each, shown->rank, shown->variant, shown->params,
                                     shown->source, status_of(each), shown->reason,
                                     shown->reproduce});
        csv_end_row(out);
    }
    grades_free(&grades);
}

char *grades_conclusion(const report *source)
{
    grade_list grades = grades_of(source);
    size_t submitted = 0, ranked = 0, first = count_of_rank(&grades, 1);
    for (size_t i = 0; i < grades.count; i++) {
        submitted += grades.items[i].first->source != NULL;
        ranked += grades.items[i].first->rank > 0;
    }
    char *text =
        text_format("%zu of %s passed.", ranked, figure_of_count(submitted, "submission").text);
    if (first == 1)
        text_append(&text, " %s is the fastest.", grades.items->first->variant);
    else if (first > 1)
        text_append(&text, " %zu share the first rank, since their times cannot be told apart.",
                    first);
    grades_free(&grades);
    return text;
}
