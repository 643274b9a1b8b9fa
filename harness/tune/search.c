#include "harness/tune/search.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/tune/forest.h"

enum {
    RANDOM_AT_FIRST = 12,
    PROPOSALS = 256,
    PARENTS = 6,           /* the fastest points, near which half of the proposals lie */
    STEPS_IN_ORDER = 20000 /* in one call */
};

static int compare_points(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(point));
}

static bool is_open(const search *self, const point *at)
{
    return !tfind(at, &self->seen, compare_points) && self->grid.allows(self->grid.context, at);
}

static tried_point *take(search *self, point at)
{
    tried_point *added = allocate(1, sizeof *added);
    *added = (tried_point){at, NAN};
    allocated(tsearch(added, &self->seen, compare_points));
    self->tried = grow(self->tried, self->count, sizeof(tried_point *));
    return self->tried[self->count++] = added;
}

size_t search_fastest(const search *self, size_t *places, size_t most)
{
    size_t count = 0;
    for (size_t i = 0; i < self->count; i++) {
        double speed = self->tried[i]->speed;
        if (!(speed > 0) || (count == most && speed <= self->tried[places[most - 1]]->speed))
            continue;
        size_t place = count < most ? count++ : most - 1;
        for (; place > 0 && speed > self->tried[places[place - 1]]->speed; place--)
            places[place] = places[place - 1];
        places[place] = i;
    }
    return count;
}

/* A neighbour of `at`: one axis or a few are each moved by a step, or to a random value. */
static point near(search *self, point at)
{
    do {
        size_t axis = random_below(&self->random, self->grid.axes),
               length = self->grid.length[axis];
        size_t stepped = at.along[axis] + (random_below(&self->random, 2) ? 1 : (size_t)-1);
        bool jumps = stepped >= length || random_below(&self->random, 2);
        at.along[axis] = (uint16_t)(jumps ? random_below(&self->random, length) : stepped);
    } while (random_below(&self->random, 2));
    return at;
}

/* The fallback when random draws find no point that is both untried and allowed. */
static tried_point *next_in_order(search *self)
{
    for (int steps = 0; steps < STEPS_IN_ORDER && !self->is_exhausted; steps++) {
        point at = self->in_order;
        self->is_exhausted = !point_advance(&self->grid, &self->in_order);
        if (is_open(self, &at))
            return take(self, at);
    }
    return NULL;
}

tried_point *search_next(search *self)
{
    size_t parents[PARENTS], count = 0;
    size_t parent_count =
        self->count < RANDOM_AT_FIRST ? 0 : search_fastest(self, parents, PARENTS);
    point proposals[PROPOSALS];
    for (int draws = 0; draws < 4 * PROPOSALS && count < PROPOSALS; draws++) {
        proposals[count] =
            parent_count && draws % 2
                ? near(self, self->tried[parents[random_below(&self->random, parent_count)]]->at)
                : point_at_random(&self->grid, &self->random);
        count += is_open(self, &proposals[count]);
    }
    if (count == 0)
        return next_in_order(self);
    if (parent_count == 0)
        return take(self, proposals[0]);
    return take(self, proposals[forest_most_promising(self->tried, self->count, self->grid.axes,
                                                      proposals, count, &self->random)]);
}

void search_free(search *self)
{
    tdestroy(self->seen, free);
    free(self->tried);
}
