/* The calls that go before a turn's timed ones. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include "harness/problem/spelling.h"
#include "harness/worker/timing.h"

#undef fail /* cmocka has its own */
#include <cmocka.h>

/* For a turn of a millisecond, on sixteen cores with two L3s. */
static size_t warm_up_calls(const char *text, int threads, double call_seconds)
{
    const topology machine = {.cores = 16, .cores_per_l3 = 8, .l2 = 1 << 20, .l3 = 32 << 20};
    problem parsed;
    failure why;
    assert_true(problem_parse(text, &parsed, &why));
    size_t timed = call_seconds < 1e-3 ? (size_t)(1e-3 / call_seconds) : 1;
    size_t calls = timing_warm_up_calls(&parsed, &machine, threads, timed, call_seconds);
    problem_free(&parsed);
    return calls;
}

static void data_that_lives_in_l3_is_passed_over_four_times(void **state)
{
    (void)state;
    assert_int_equal(warm_up_calls("matmul 3000x1000x3", 2, 80e-6), 4);
    assert_int_equal(warm_up_calls("matmul 1x3000x3000", 1, 2e-3), 4);
    assert_int_equal(warm_up_calls("add 8000000", 16, 1e-3), 4);
}

static void other_data_gets_an_eighth_of_a_turn(void **state)
{
    (void)state;
    assert_int_equal(warm_up_calls("matmul 256", 1, 150e-6), 1); /* in L2 */
    assert_int_equal(warm_up_calls("add 8000000", 8, 1e-3), 1);  /* in memory */
    assert_int_equal(warm_up_calls("matmul 1000", 1, 9e-3), 1);  /* seldom waited for */
    assert_int_equal(warm_up_calls("add 100000", 2, 9e-6), 14);
    assert_int_equal(warm_up_calls("matmul 2048", 1, 0.08), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(data_that_lives_in_l3_is_passed_over_four_times),
        cmocka_unit_test(other_data_gets_an_eighth_of_a_turn),
    };
    return cmocka_run_group_tests_name("warm-up", tests, NULL, NULL);
}
