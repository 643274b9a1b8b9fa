/* The tuner's search, on made-up speeds. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "harness/tune/search.h"

static bool allows_all(const void *context, const point *at)
{
    (void)context, (void)at;
    return true;
}

static bool allows_few(const void *context, const point *at)
{
    (void)context;
    return (at->along[0] + 3 * at->along[1] + at->along[2]) % 7 == 0;
}

static void it_tries_each_allowed_point_once(void **state)
{
    (void)state;
    search self = {.grid = {3, {7, 5, 9}, allows_few, NULL}};
    bool seen[7][5][9] = {0};
    for (tried_point *next; (next = search_next(&self));) {
        const uint16_t *along = next->at.along;
        assert_true(allows_few(NULL, &next->at));
        assert_false(seen[along[0]][along[1]][along[2]]);
        seen[along[0]][along[1]][along[2]] = true;
        next->speed = along[1];
    }
    assert_true(self.is_exhausted);
    assert_int_equal(self.count, 45);
    search_free(&self);
}

/* A hill of height 1 in six of eight axes, with a cliff beside its top. */
static double speed_at(const point *at)
{
    double speed = at->along[0] * at->along[1] > 42 ? 0 : 1;
    for (int axis = 0; axis < 6; axis++)
        speed /= 1 + 0.03 * pow(at->along[axis] - (7 - axis), 2);
    return speed;
}

static void it_beats_as_many_random_tries_in_a_vast_space(void **state)
{
    (void)state;
    enum { TRIES = 120, SEEDS = 5 };
    double searched = 0, drawn = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        search self = {.grid = {8, {12, 12, 12, 12, 12, 12, 9999, 9999}, allows_all, NULL},
                       .random = random_stream(seed, 0)};
        generator random = random_stream(seed, 1);
        double best_drawn = 0;
        for (int i = 0; i < TRIES; i++) {
            tried_point *next = search_next(&self);
            next->speed = speed_at(&next->at) * (1 + 0.03 * random_real(&random));
            point other = point_at_random(&self.grid, &random);
            best_drawn = fmax(best_drawn, speed_at(&other));
        }
        size_t fastest;
        assert_int_equal(search_fastest(&self, &fastest, 1), 1);
        searched += speed_at(&self.tried[fastest]->at) / (double)SEEDS;
        drawn += best_drawn / (double)SEEDS;
        search_free(&self);
    }
    assert_true(searched > 0.9);
    assert_true(searched > 1.3 * drawn);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_tries_each_allowed_point_once),
        cmocka_unit_test(it_beats_as_many_random_tries_in_a_vast_space)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
