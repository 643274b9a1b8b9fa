#include "harness/report/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/report/figures.h"
#include "harness/report/grades.h"
#include "harness/report/timings.h"

enum { MOST_NAMES = 4 };

static char *key_if_it_ran(const entry *item)
{
    return result_has_run(item->result) ? key_name(item) : NULL;
}

static char *key_if_failed(const entry *item)
{
    return status_is_failure(item->result->status) ? key_name(item) : NULL;
}

static char *key_problem_that_ran(const entry *item)
{
    return result_has_run(item->result) ? key_work(item) : NULL;
}

/* "a", "a and b", "a, b, c and 7 more". */
static void append_names(char **text, const group_list *names)
{
    for (size_t i = 0; i < names->count && i < MOST_NAMES; i++)
        if (i + 1 == MOST_NAMES && names->count > MOST_NAMES)
            text_append(text, " and %zu more", names->count - i);
        else
            text_append(text, "%s%s",
                        i == 0                  ? ""
                        : i + 1 == names->count ? " and "
                                                : ", ",
                        names->items[i].key);
}

static void append_failures(char **text, const group *all)
{
    group_list failed = groups_of(all, key_if_failed);
    if (failed.count > 0) {
        text_append(text, "%s", **text ? " " : "");
        append_names(text, &failed);
        text_append(text, " failed.");
    }
    groups_free(&failed);
}

static char *summary_of_check(const group *all)
{
    group_list ran = groups_of(all, key_if_it_ran), failed = groups_of(all, key_if_failed),
               problems = groups_of(all, key_problem_that_ran);
    char *text = text_copy("");
    if (failed.count > 0 && ran.count > failed.count) {
        text_append(&text, "%zu of %zu variants passed.", ran.count - failed.count, ran.count);
    } else if (ran.count > failed.count) {
        append_names(&text, &ran);
        text_append(&text, " passed, on %s.", figure_of_count(problems.count, "problem").text);
    }
    groups_free(&problems);
    groups_free(&failed);
    groups_free(&ran);
    return text;
}

/* ---- Times ---- */

/* If so, their speed-ups are compared and not their times, since speed-ups come from paired samples
 * and so are less noisy. */
static bool share_baseline(const group *problem, const result *a, const result *b)
{
    return a->speedup.value > 0 && b->speedup.value > 0 &&
           baseline_among(problem, a) == baseline_among(problem, b);
}

static estimate speed_of(const result *self, bool by_speedup)
{
    return by_speedup
               ? self->speedup
               : (estimate){1 / self->seconds.value, 1 / self->seconds.high, 1 / self->seconds.low};
}

/* The ratio of their speeds, and the least and the most that their intervals allow. */
static estimate lead_of(const group *problem, const result *a, const result *b)
{
    bool paired = share_baseline(problem, a, b);
    estimate own = speed_of(a, paired), other = speed_of(b, paired);
    return (estimate){own.value / other.value, own.low / other.high, own.high / other.low};
}

/* `among` is the problem, or a part of it. Leaves out `except`, which may be NULL, on any number of
 * threads. */
static const entry *fastest_of(const group *problem, const group *among, const result *except)
{
    const entry *best = NULL;
    for (size_t i = 0; i < among->count; i++) {
        const entry *item = &among->entries[i];
        bool is_excepted = except && strcmp(item->result->variant, except->variant) == 0 &&
                           strcmp(item->result->params, except->params) == 0;
        if (!is_excepted && (!best || lead_of(problem, item->result, best->result).value > 1))
            best = item;
    }
    return best;
}

static void append_name(char **text, const entry *item)
{
    char *name = key_variant(item);
    text_append(text, "%s", name);
    if (item->result->threads > 1)
        text_append(text, " on %d threads", item->result->threads);
    free(name);
}

static void append_speed(char **text, const result *self)
{
    bool in_flops = result_counts_in_flops(self);
    text_append(text, "%s a call", figure_of_seconds(self->seconds.value).text);
    if ((in_flops ? self->gflops : self->gbps) > 0)
        text_append(text, " (%s %s)", figure_of_number(in_flops ? self->gflops : self->gbps).text,
                    in_flops ? "GFLOP/s" : "GB/s");
}

static void append_advice(char **text, const result *lone)
{
    const char *rival = lone->builds_on                       ? lone->builds_on
                        : lone->definition                    ? NULL
                        : strcmp(lone->variant, "naive") == 0 ? "fast"
                                                              : "naive";
    if (rival)
        text_append(text, " For a comparison, add --baseline %s.", rival);
    else
        text_append(text, " For a comparison, add a --kernel.");
}

static void append_race(char **text, const group *problem, const entry *best, const entry *next)
{
    estimate lead = lead_of(problem, best->result, next->result);
    const result *baseline = baseline_among(problem, best->result);
    if (lead.low > 1 || isnan(lead.low)) {
        text_append(text, " is the fastest, at ");
        append_speed(text, best->result);
        text_append(text, ": %s as fast as ", figure_of_ratio(lead.value).text);
        append_name(text, next);
    } else {
        text_append(text, " and ");
        append_name(text, next);
        text_append(text, " cannot be told apart, at about ");
        append_speed(text, best->result);
    }
    if (baseline && baseline != best->result && baseline != next->result &&
        best->result->speedup.value > 0)
        text_append(text, ", and %s as fast as %s",
                    figure_of_ratio(best->result->speedup.value).text, baseline->variant);
    text_append(text, ".");
}

static char *summary_of_problem(const group *problem)
{
    const entry *best = fastest_of(problem, problem, NULL);
    const entry *next = fastest_of(problem, problem, best->result);
    char *text = NULL;
    append_name(&text, best);
    if (next) {
        append_race(&text, problem, best, next);
        return text;
    }
    text_append(&text, " takes ");
    append_speed(&text, best->result);
    if (best->result->threads > 1 && best->result->scaling.value > 0)
        text_append(&text, ", and is %s as fast as on one",
                    figure_of_ratio(best->result->scaling.value).text);
    text_append(&text, ".");
    return text;
}

static int by_wins(const void *first, const void *second)
{
    const group *a = first, *b = second;
    return a->count != b->count ? (a->count < b->count) - (a->count > b->count)
                                : strcmp(a->key, b->key);
}

/* The named variant's speed relative to the best other variant, as a geometric mean over the
 * problems on which both ran. */
static double mean_lead(const group_list *problems, const char *name)
{
    double sum = 0, count = 0;
    for (const group *problem = problems->items; problem < problems->items + problems->count;
         problem++) {
        group_list variants = groups_of(problem, key_variant);
        size_t place = groups_place(&variants, text_copy(name));
        const entry *own = fastest_of(problem, &variants.items[place], NULL);
        const entry *other = own ? fastest_of(problem, problem, own->result) : NULL;
        sum += other ? log(lead_of(problem, own->result, other->result).value) : 0;
        count += other != NULL;
        groups_free(&variants);
    }
    return count > 0 ? exp(sum / count) : NAN;
}

static char *summary_of_problems(const group_list *problems)
{
    group_list winners = {0};
    const result *quickest = NULL, *slowest = NULL;
    for (size_t i = 0; i < problems->count; i++) {
        const entry *best = fastest_of(&problems->items[i], &problems->items[i], NULL);
        groups_tally(&winners, key_variant(best));
        quickest = !quickest || best->result->seconds.value < quickest->seconds.value ? best->result
                                                                                      : quickest;
        slowest = !slowest || best->result->seconds.value > slowest->seconds.value ? best->result
                                                                                   : slowest;
    }
    qsort(winners.items, winners.count, sizeof *winners.items, by_wins);
    const char *name = winners.items->key;
    double lead = mean_lead(problems, name);
    char *text;
    if (isnan(lead) && winners.count == 1) {
        text = text_format("On %zu problems, %s takes from ", problems->count, name);
        append_speed(&text, quickest);
        text_append(&text, " to ");
        append_speed(&text, slowest);
    } else {
        text = text_format("%s has the best time on %zu of %zu problems", name,
                           winners.items->count, problems->count);
        for (size_t i = 1; i < winners.count && i < MOST_NAMES; i++)
            text_append(&text, ", %s on %zu", winners.items[i].key, winners.items[i].count);
        if (!isnan(lead))
            text_append(&text, ". On average, %s is %s as fast as the best of the others", name,
                        figure_of_ratio(lead).text);
    }
    text_append(&text, ".");
    groups_free(&winners);
    return text;
}

static char *summary_of_times(const group *all)
{
    group_list problems = groups_of(all, key_timed_problem), variants = groups_of(all, key_variant);
    char *text = problems.count == 0   ? text_copy("")
                 : problems.count == 1 ? summary_of_problem(problems.items)
                                       : summary_of_problems(&problems);
    if (problems.count > 0 && variants.count == 1)
        append_advice(&text, all->entries->result);
    groups_free(&variants);
    groups_free(&problems);
    return text;
}

char *summary_of(const report *source)
{
    if (report_is_in_mode(source, "grade"))
        return grades_conclusion(source);
    group all = {0};
    group_add_report(&all, source, 0);
    bool is_check = report_is_in_mode(source, "check") || report_is_in_mode(source, "battery");
    char *text = is_check ? summary_of_check(&all) : summary_of_times(&all);
    append_failures(&text, &all);
    group_free(&all);
    if (*text)
        return text;
    free(text);
    return NULL;
}
