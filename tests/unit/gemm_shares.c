/* Work stealing, in an order that the test dictates. gemm.c runs it on real threads. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "variants/gemm/shares.h"

enum { THREADS = 3, TASKS = 20, CLAIM = 2 };

static const gemm_plan plan = {.threads = THREADS, .tasks = TASKS, .tasks_per_claim = CLAIM};
static share shares[THREADS];
static int done_by[TASKS]; /* a decimal digit for each run: the thread's number plus 1 */

static void record(const void *driver, range tasks, size_t thread)
{
    (void)driver;
    for (size_t i = tasks.first; i < tasks.first + tasks.count; i++)
        done_by[i] = 10 * done_by[i] + (int)thread + 1;
}

/* Thread 1 is held up in its first claim, until thread 0 has ended. */
static void record_slowly(const void *driver, range tasks, size_t thread)
{
    run_shares(shares, &plan, 0, record, driver);
    record(driver, tasks, thread);
}

static void a_slow_thread_keeps_only_its_claim_and_a_late_one_its_share(void **state)
{
    (void)state;
    const int expected[TASKS] = {1, 1, 1, 1, 1, 1, 1, 2, 2, 1, 1, 1, 1, 1, 3, 3, 3, 3, 3, 3};
    for (int call = 0; call < 2; call++) {
        memset(done_by, 0, sizeof done_by);
        run_shares(shares, &plan, 1, record_slowly, NULL);
        run_shares(shares, &plan, 2, record, NULL);
        assert_memory_equal(done_by, expected, sizeof expected);
    }
}

/* Sixteen panels in six parts, for two threads. */
static void shares_of_unequal_parts_are_even(void **state)
{
    (void)state;
    size_t number = 3;
    assert_int_equal(take_part(&number, 6, 1024, 64).first, 512);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_thread_keeps_only_its_claim_and_a_late_one_its_share),
        cmocka_unit_test(shares_of_unequal_parts_are_even),
    };
    return cmocka_run_group_tests_name("gemm shares", tests, NULL, NULL);
}
