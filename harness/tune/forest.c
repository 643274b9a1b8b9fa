#include "harness/tune/forest.h"

#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"

#define TREES 16
enum { CUTS_COMPARED = 3, CUTS_DRAWN = 24, LEAF_SIZE = 2, MOST_KNOWN = 1024 };

/* A tried point, or a proposal with the sums of the trees' predictions. */
typedef struct {
    const point *at;
    double value, squares;
} item;

typedef struct {
    item *first;
    size_t count;
} items;

typedef struct {
    size_t axis;
    uint16_t last; /* on the lower side */
} cut;

/* How much of the variance the cut explains, up to a constant; -1 if one side is empty. */
static double gain_of(cut where, items known)
{
    double sums[2] = {0}, counts[2] = {0};
    for (const item *each = known.first; each < known.first + known.count; each++) {
        int side = each->at->along[where.axis] > where.last;
        sums[side] += each->value;
        counts[side]++;
    }
    return counts[0] > 0 && counts[1] > 0
               ? sums[0] * sums[0] / counts[0] + sums[1] * sums[1] / counts[1]
               : -1;
}

/* Picks the best of a few random cuts, each between two known points. False if it finds none. */
static bool choose_cut(items known, size_t axes, generator *random, cut *best)
{
    double most = -1;
    for (int draws = 0, compared = 0; draws < CUTS_DRAWN && compared < CUTS_COMPARED; draws++) {
        size_t axis = random_below(random, axes);
        int a = known.first[random_below(random, known.count)].at->along[axis];
        int b = known.first[random_below(random, known.count)].at->along[axis];
        if (a == b)
            continue;
        cut drawn = {axis,
                     (uint16_t)((a < b ? a : b) + (int)random_below(random, (uint64_t)abs(a - b)))};
        double gain = gain_of(drawn, known);
        *best = gain > most ? drawn : *best;
        most = fmax(most, gain);
        compared++;
    }
    return most >= 0;
}

/* Moves the lower side to the front, returns it, and leaves the upper side in `all`. */
static items split(items *all, cut where)
{
    items lower = {all->first, 0};
    for (item *each = all->first; each < all->first + all->count; each++)
        if (each->at->along[where.axis] <= where.last) {
            item moved = *each;
            *each = lower.first[lower.count];
            lower.first[lower.count++] = moved;
        }
    *all = (items){all->first + lower.count, all->count - lower.count};
    return lower;
}

/* A tree is never stored: the proposals go down it as it grows. */
static void predict(items known, items asked, size_t axes, generator *random)
{
    for (cut where = {0};
         asked.count > 0 && known.count > LEAF_SIZE && choose_cut(known, axes, random, &where);)
        predict(split(&known, where), split(&asked, where), axes, random);
    double mean = 0;
    for (size_t i = 0; i < known.count; i++)
        mean += known.first[i].value / (double)known.count;
    for (size_t i = 0; i < asked.count; i++) {
        asked.first[i].value += mean / TREES;
        asked.first[i].squares += mean * mean / TREES;
    }
}

static int by_falling_value(const void *a, const void *b)
{
    double first = ((const item *)a)->value, second = ((const item *)b)->value;
    return (first < second) - (first > second);
}

size_t forest_most_promising(tried_point *const *tried, size_t tried_count, size_t axes,
                             const point *proposals, size_t proposal_count, generator *random)
{
    items known = {allocate(tried_count, sizeof(item)), 0},
          asked = {allocate(proposal_count, sizeof(item)), proposal_count};
    for (size_t i = 0; i < tried_count;
         i++) /* squared, since the differences near the top matter most */
        if (!isnan(tried[i]->speed))
            known.first[known.count++] =
                (item){&tried[i]->at, tried[i]->speed * tried[i]->speed, 0};
    if (known.count > MOST_KNOWN) { /* thin them, so that picking costs less than timing */
        qsort(known.first, known.count, sizeof(item), by_falling_value);
        for (size_t i = MOST_KNOWN / 2; i < MOST_KNOWN; i++)
            known.first[i] =
                known.first[MOST_KNOWN / 2 + (i - MOST_KNOWN / 2) * (known.count - MOST_KNOWN / 2) /
                                                 (MOST_KNOWN / 2)];
        known.count = MOST_KNOWN;
    }
    for (size_t i = 0; i < proposal_count; i++)
        asked.first[i].at = &proposals[i];
    for (int tree = 0; tree < TREES; tree++)
        predict(known, asked, axes, random);

    size_t best = 0;
    double highest = -1;
    for (const item *each = asked.first; each < asked.first + asked.count; each++) {
        double promise = each->value + sqrt(fmax(each->squares - each->value * each->value, 0));
        best = promise > highest ? (size_t)(each->at - proposals) : best;
        highest = fmax(highest, promise);
    }
    free(asked.first);
    free(known.first);
    return best;
}
