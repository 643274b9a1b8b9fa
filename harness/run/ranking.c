#include "harness/run/ranking.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/report/grades.h"

/* Two builds of one source can differ this much in speed, just from their layout in memory. */
#define LEAST_LEAD 1.03
#define WITHOUT_INTERVAL 1.1 /* the margin for a time with too few calls to have an interval */

void ranking_keep(ranking *self, size_t result_index, const series *turns)
{
    while (self->count <= result_index)
        self->turns = grow(self->turns, self->count++, sizeof *self->turns);
    for (size_t i = 0; i < turns->count; i++)
        series_add(&self->turns[result_index], turns->items[i]);
}

typedef struct {
    const ranking *kept;
    report *report;
    const grade **order; /* the fastest first */
} ranker;

/* The low end of the interval of a's speed-up over b. */
static double least_lead(const ranker *self, const result *a, const result *b)
{
    const series *turns = self->kept->turns;
    double paired =
        series_ratio(&turns[b - self->report->results], &turns[a - self->report->results]).low;
    double apart = b->seconds.low / a->seconds.high;
    return paired > 0  ? paired
           : apart > 0 ? apart
                       : b->seconds.value / a->seconds.value / WITHOUT_INTERVAL;
}

static bool clearly_beats(const ranker *self, const grade *a, const grade *b)
{
    double sum = 0;
    for (size_t i = 0; i < a->widest.count; i++)
        sum += log(least_lead(self, a->widest.entries[i].result, b->widest.entries[i].result));
    return exp(sum / (double)a->widest.count) > LEAST_LEAD;
}

static void give_rank(const ranker *self, const grade *to, size_t rank)
{
    for (result *row = self->report->results;
         row < self->report->results + self->report->result_count; row++)
        if (strcmp(row->variant, to->first->variant) == 0 &&
            strcmp(row->params, to->first->params) == 0)
            row->rank = (double)rank;
}

/* order[first] to order[last] share a rank unless the first clearly beats the last. If it does,
 * they are split at the widest gap in time, and each part is ranked in the same way. */
static void rank_stretch(const ranker *self, size_t first, size_t last)
{
    const grade **order = self->order;
    if (first == last || !clearly_beats(self, order[first], order[last])) {
        for (size_t i = first; i <= last; i++)
            give_rank(self, order[i], first + 1);
        return;
    }
    size_t cut = first;
    for (size_t i = first; i < last; i++)
        if (order[i + 1]->seconds / order[i]->seconds >
            order[cut + 1]->seconds / order[cut]->seconds)
            cut = i;
    rank_stretch(self, first, cut);
    rank_stretch(self, cut + 1, last);
}

void ranking_finish(ranking *self, report *into)
{
    if (self->count == 0)
        return;
    grade_list grades = grades_of(into);
    ranker sorted = {self, into, allocate(grades.count, sizeof(const grade *))};
    size_t count = 0;
    for (const grade *each = grades.items; each < grades.items + grades.count; each++)
        if (each->first->source && each->seconds > 0 && each->widest.count == grades.problems)
            sorted.order[count++] = each;
    if (count > 0)
        rank_stretch(&sorted, 0, count - 1);
    free(sorted.order);
    grades_free(&grades);
    for (size_t i = 0; i < self->count; i++)
        free(self->turns[i].items);
    free(self->turns);
}
