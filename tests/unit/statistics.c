/* Medians, ratios and their intervals, on made-up machines whose truth is known. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include "harness/base/random.h"
#include "harness/report/statistics.h"

#undef fail /* cmocka has its own */
#include <cmocka.h>

static void an_interval_needs_six_samples_and_three_launches(void **state)
{
    (void)state;
    sample items[] = {{4, 0, 0}, {3, 0, 1}, {1, 1, 2}, {6, 1, 3}, {5, 2, 4}, {2, 2, 5}};
    estimate six = series_median(&(series){items, 6}), five = series_median(&(series){items, 5});
    assert_true(six.value == 3.5 && six.low == 1 && six.high == 6);
    assert_true(five.value == 4 && isnan(five.low) && isnan(five.high));
    items[4].launch = items[5].launch = 1;
    assert_true(isnan(series_median(&(series){items, 6}).low));
}

static void a_sample_is_paired_with_the_nearest_of_its_own_launch(void **state)
{
    (void)state;
    sample many[12], few[6];
    for (unsigned i = 0; i < 6; i++) {
        many[2 * (size_t)i] = (sample){100, i, 10 * i};
        many[2 * (size_t)i + 1] = (sample){1 + i, i, 10 * i + 3};
        few[i] = (sample){4 * (1 + i), i, 10 * i + 9};
    }
    assert_true(series_ratio(&(series){few, 6}, &(series){many, 12}).high == 4);
    assert_true(series_ratio(&(series){many, 12}, &(series){few, 6}).value == 0.25);
    estimate unpaired = series_ratio(&(series){many, 12}, &(series){few, 1});
    assert_true(unpaired.value == 53.0 / 4 && isnan(unpaired.low));
}

static double noise(generator *random, double size)
{
    return exp(size * (random_real(random) + random_real(random) + random_real(random)));
}

/* The machine wanders by a factor of two, each launch has its luck, and some turns are spoilt. */
static estimate race(generator *random, double true_ratio)
{
    series sides[2] = {{0}};
    for (unsigned launch = 0; launch < 8; launch++) {
        double luck[] = {true_ratio * noise(random, 0.005), noise(random, 0.005)};
        for (unsigned round = 25 * launch; round < 25 * (launch + 1); round++)
            for (int side = 0; side < 2; side++) {
                double spoilt = random_below(random, 20) ? 1 : 5,
                       machine = 1.5 + sin(round / 9.0) / 2;
                series_add(
                    &sides[side],
                    (sample){luck[side] * machine * spoilt * noise(random, 0.01), launch, round});
            }
    }
    estimate ratio = series_ratio(&sides[0], &sides[1]);
    free(sides[0].items);
    free(sides[1].items);
    return ratio;
}

static void intervals_cover_the_truth_and_still_show_three_percent(void **state)
{
    (void)state;
    generator random = random_stream(11, 0);
    int missed = 0, shown = 0;
    for (int i = 0; i < 1000; i++) {
        estimate same = race(&random, 1);
        missed += !(same.low <= 1 && 1 <= same.high);
        shown += race(&random, 1.03).low > 1;
    }
    assert_in_range(missed, 10, 70); /* 50 are due, give or take 7 */
    assert_in_range(shown, 990, 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_interval_needs_six_samples_and_three_launches),
        cmocka_unit_test(a_sample_is_paired_with_the_nearest_of_its_own_launch),
        cmocka_unit_test(intervals_cover_the_truth_and_still_show_three_percent),
    };
    return cmocka_run_group_tests_name("statistics", tests, NULL, NULL);
}
