/* Work stealing, in an order that the test dictates. gemm.c and rows.c run it on real threads. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "variants/gemm/pieces.h"
#include "variants/shares.h"

enum { THREADS = 3, TASKS = 20, CLAIM = 2 };

static int done_by[TASKS]; /* a decimal digit for each run: the thread's number plus 1 */
static int claim_of[TASKS], claims;

static void *scratch(size_t bytes)
{
    static _Alignas(PAGE) char memory[PAGE];
    return memset(memory, 0, bytes);
}

static void record(void *context, range tasks, size_t thread)
{
    (void)context;
    for (size_t i = tasks.first; i < tasks.first + tasks.count; i++) {
        done_by[i] = 10 * done_by[i] + (int)thread + 1;
        claim_of[i] = claims;
    }
    claims++;
}

/* Thread 1 is held up in its first claim, until thread 0 has ended. */
static void record_slowly(void *context, range tasks, size_t thread)
{
    shares_run(context, 0, record, NULL);
    record(NULL, tasks, thread);
}

static void a_slow_thread_loses_the_back_of_its_share_and_a_late_one_nothing(void **state)
{
    (void)state;
    const int threads[TASKS] = {1, 1, 1, 1, 1, 1, 1, 2, 2, 1, 1, 1, 1, 1, 3, 3, 3, 3, 3, 3};
    const int order[TASKS] = {0, 0, 1, 1, 2, 2, 3, 7, 7, 6, 5, 5, 4, 4, 8, 8, 9, 9, 10, 10};
    shares *all = shares_create(&(tb_machine){.scratch = scratch}, THREADS, TASKS, CLAIM);
    for (int call = 0; call < 2; call++) {
        memset(done_by, 0, sizeof done_by);
        claims = 0;
        shares_run(all, 1, record_slowly, all);
        shares_run(all, 2, record, NULL);
        assert_memory_equal(done_by, threads, sizeof threads);
        assert_memory_equal(claim_of, order, sizeof order);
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
        cmocka_unit_test(a_slow_thread_loses_the_back_of_its_share_and_a_late_one_nothing),
        cmocka_unit_test(shares_of_unequal_parts_are_even),
    };
    return cmocka_run_group_tests_name("shares", tests, NULL, NULL);
}
