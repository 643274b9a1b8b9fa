/* How the GEMM planner shares a product among threads, on made-up machines. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "harness/base/memory.h"
#include "tests/unit/best_isa.h"
#include "tests/unit/gemm_plans.h"
#include "variants/gemm/cost.h"
#include "variants/gemm/pieces.h"

/* In matrices of 4096x4096, of which the three operands alone are 3. Threads on their own would
 * move over 30. */
static void many_cores_share_their_panels_and_spare_the_memory(void **state)
{
    (void)state;
    const struct {
        size_t l2, l3;
        int cores_per_l3, threads;
        double most;
    } servers[] = {{512 << 10, 32 << 20, 8, 64, 7},
                   {1 << 20, 32 << 20, 8, 96, 8},
                   {2 << 20, 96 << 20, 32, 64, 4},
                   {512 << 10, 16 << 20, 4, 64, 9}};
    for (size_t i = 0; i < sizeof servers / sizeof *servers; i++) {
        tb_machine machine = {.isa = best_isa(),
                              .l1 = 32 << 10,
                              .l2 = servers[i].l2,
                              .l3 = servers[i].l3,
                              .cores_per_l3 = servers[i].cores_per_l3};
        gemm_plan plan = plan_on(&machine, 1, 4096, 4096, 4096, servers[i].threads);
        assert_int_equal(plan.strategy, GEMM_SHARED);
        assert_int_equal(plan.threads, servers[i].threads);
        assert_int_equal(plan.teams.members, servers[i].cores_per_l3);
        assert_in_range(gemm_traffic(&plan, &machine) / (4096 * 4096 * 4), 3, servers[i].most);
    }
}

/* Dividing its rows would have both threads store to every line. */
static void threads_divide_a_scattered_c_evenly_by_columns(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    gemm_problem problem = layer(TB_F32, 100, 11, 407);
    gemm_plan plan = gemm_choose_plan(&problem, &(gemm_tuning){0}, &zen, 2);
    assert_true(plan.scatters_c && plan.threads == 2);
    assert_true(plan.task.m == 11 && plan.task.n == 52 && plan.task.k == 407);
}

static void dots_scatter_beside_an_addend_that_is_the_same_in_every_row(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const ptrdiff_t cases[][3] = {{0, 0, true}, {0, 4, true}, {4, 0, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_problem problem = layer(TB_F32, 100, 11, 407);
        problem.has_epilogue = problem.has_addend = true;
        problem.addend = (gemm_matrix){NULL, cases[i][0], cases[i][1]};
        assert_int_equal(gemm_choose_plan(&problem, &(gemm_tuning){0}, &zen, 2).scatters_c,
                         cases[i][2]);
    }
}

static void threads_add_up_partial_sums_in_lines_of_their_own(void **state)
{
    (void)state;
    gemm_plan plan = {.kernels = gemm_kernels_for(TB_F32, &zen),
                      .problem = product(1, 8, 640, 700)};
    task second = part_to_add(&plan, 1, 2);
    assert_true(second.m.first == 4 && second.m.count == 4 && second.n.count == 640);
    plan.problem = gemm_transposed_problem(product(1, 640, 8, 700));
    second = part_to_add(&plan, 1, 2);
    assert_true(second.n.first == 320 && second.n.count == 320 && second.m.count == 8);
}

static void a_few_threads_share_no_panel(void **state)
{
    (void)state;
    tb_machine machine = zen;
    machine.isa = TB_PORTABLE;
    machine.cores_per_l3 = 8;
    for (int threads = 2; threads <= 4; threads++) {
        gemm_plan plan = plan_on(&machine, 1, 2048, 2048, 2048, threads);
        assert_int_equal(plan.threads, threads);
        assert_int_equal(plan.teams.members, threads < 4 ? 1 : threads);
    }
}

static void threads_share_neither_a_large_b_in_l2_nor_its_short_rows(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    assert_int_equal(server_plan(1, 4000, 384, 384, 1).strategy, GEMM_GENERATED);
    assert_int_equal(server_plan(1, 4000, 384, 384, 2).strategy, GEMM_PACKED);
    gemm_plan halves = server_plan(1, 40, 384, 384, 2);
    assert_true(halves.strategy == GEMM_GENERATED && halves.threads == 2 && halves.parts.m == 1 &&
                halves.parts.k == 1);
    assert_int_equal(server_plan(1, 128, 128, 128, 2).strategy, GEMM_GENERATED);
    assert_int_equal(server_plan(1, 5, 1878, 2100, 2).parts.k, 2);
}

static void threads_read_one_b_in_place_where_each_l2_keeps_it(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    gemm_problem problem = product(1, 2000, 208, 208);
    gemm_plan plan = gemm_choose_plan(&problem, &(gemm_tuning){.l2s_share_lines = true}, &zen, 2);
    assert_true(plan.strategy == GEMM_GENERATED && plan.threads == 2 && plan.parts.n == 1);
    assert_int_equal(plan_on(&zen, 1, 2000, 208, 208, 2).strategy, GEMM_PACKED);
    assert_int_equal(plan_on(&zen, 1, 1000, 450, 100, 2).strategy, GEMM_PACKED);
    assert_int_equal(plan_on(&zen, 1, 400, 51, 900, 2).strategy, GEMM_GENERATED); /* by way of L1 */
}

static void generated_rows_are_cut_for_stealing_only_if_b_stays_in_l2(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    gemm_plan tall = server_plan(1, 2304, 64, 208, 2);
    assert_true(tall.tasks == 24 && tall.task.m == 96 && tall.share_rows == 1152);
    assert_int_equal(server_plan(1, 2304, 64, 208, 1).tasks, 1);
    assert_int_equal(server_plan(1, 64, 64, 64, 2).tasks, 2);
    assert_int_equal(plan_on(&zen, 1, 4000, 24, 4000, 2).task.m, 2000);
}

static void the_columns_of_a_shallow_c_are_not_stolen_while_the_caches_keep_it(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t cases[][4] = {{100, 9506, 2, false}, {234, 9506, 2, true}, {100, 9506, 25, true}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_problem problem = layer(TB_F32, cases[i][0], cases[i][1], cases[i][2]);
        gemm_plan plan = gemm_choose_plan(&problem, &(gemm_tuning){0}, &zen, 2);
        assert_true(plan.tasks > 2);
        assert_int_equal(2 * plan.tasks_per_claim < plan.tasks, cases[i][3]);
    }
}

static void
threads_keep_the_rows_of_a_shallow_c_whole_unless_they_are_few_or_very_long(void **state)
{
    (void)state;
    const size_t cases[][4] = {
        {27, 5906, 4, true}, {45, 6991, 10, true}, {3, 9852, 3, false}, {27, 200000, 4, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_plan plan = plan_on(&zen, 1, cases[i][0], cases[i][1], cases[i][2], 2);
        assert_int_equal(plan.threads, 2);
        assert_int_equal(plan.parts.m > 1, cases[i][3]);
    }
}

static void threads_do_not_each_copy_a_large_b_for_a_few_rows(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t cases[][4] = {{25, 8531, 18, 25}, {19, 9728, 13, 19}, {30, 2047, 6, 15}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_plan plan = plan_on(&zen, 1, cases[i][0], cases[i][1], cases[i][2], 2);
        assert_true(plan.copies_b);
        assert_int_equal(plan.threads, 2);
        assert_int_equal(plan.task.m, cases[i][3]);
    }
    gemm_problem wide = layer(TB_F32, 16, 13326, 8);
    assert_int_equal(gemm_choose_plan(&wide, &follows_strides, &zen5, 2).task.m, 16);
}

static void threads_part_a_pair_of_lines_only_if_a_has_rows_enough(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    assert_int_equal(plan_on(&zen, 1, 2, 32, 1800, 2).parts.k, 2);
    assert_int_equal(plan_on(&zen, 1, 5, 25, 1103, 2).parts.n, 2);
}

static void threads_share_k_only_where_that_keeps_streams_whole(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    assert_int_equal(plan_on(&zen5, 1, 1100, 1, 3300, 2).parts.n, 2);
    assert_int_equal(plan_on(&zen5, 1, 5, 1, 28000, 2).parts.k, 2); /* all is in L2 */
    gemm_problem few_rows = product(1, 5, 2400, 270);
    assert_int_equal(gemm_choose_plan(&few_rows, &(gemm_tuning){0}, &zen5, 2).parts.k, 2);
    assert_int_equal(gemm_choose_plan(&few_rows, &follows_strides, &zen5, 2).parts.n, 2);
}

static void several_threads_pack_b_again_after_fewer_rows_than_one(void **state)
{
    (void)state;
    assert_int_equal(server_plan(1, 640, 640, 12800, 2).task.m, 640);
    assert_int_equal(server_plan(1, 4096, 1024, 9000, 2).task.m, 683);
    assert_int_equal(server_plan(1, 4096, 1024, 9000, 1).task.m, 1024);
}

static void threads_that_share_k_keep_their_sums_far_apart(void **state)
{
    (void)state;
    gemm_plan plan = server_plan(1, 3, 4000, 4000, 2);
    assert_in_range(partial_stride(&plan) / partial_row_bytes(&plan), 3 + 32, 3 + 34);
    assert_int_equal(gap_after(4 << 20), (1 << 20) + PAGE);
}

static void with_avx2_a_lone_strip_of_dots_divides_k_only_if_it_is_very_long(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    assert_int_equal(plan_on(&zen, 1, 59, 1, 4912, 2).parts.n, 2);
    assert_int_equal(plan_on(&zen, 1, 131, 3, 1917, 2).parts.n, 2);
    assert_int_equal(plan_on(&zen, 1, 35, 1, 36373, 2).parts.k, 2);
    assert_int_equal(plan_on(&zen, 1, 84, 4, 2110, 2).parts.k, 2); /* two strips, or a tall one */
}

static void large_products_of_any_shape_occupy_64_cores(void **state)
{
    (void)state;
    const size_t shapes[][4] = {{1, 4096, 4096, 4096}, {1, 1, 16384, 16384}, {1, 200000, 8, 512},
                                {1, 16, 16, 4000000},  {1, 4000, 4000, 8},   {1000, 64, 64, 64}};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        const size_t *shape = shapes[i];
        assert_in_range(server_plan(shape[0], shape[1], shape[2], shape[3], 64).threads, 48, 64);
    }
}

static void small_products_stay_on_one_thread(void **state)
{
    (void)state;
    for (size_t size = 1; size <= 24; size++)
        assert_int_equal(server_plan(1, size, size, size, 64).threads, 1);

    gemm_problem cube = product(1, 48, 48, 48);
    if (can_generate()) {
        assert_int_equal(gemm_choose_plan(&cube, &(gemm_tuning){0}, &zen5, 2).threads, 1);
        assert_int_equal(
            gemm_choose_plan(&cube, &(gemm_tuning){.forks_quickly = true}, &zen5, 2).threads, 2);
    }
}

static void threads_of_dots_do_not_each_read_all_of_a_far_b(void **state)
{
    (void)state;
    gemm_problem far = layer(TB_F32, 8677, 10, 497), near = layer(TB_F32, 12, 194, 748);
    gemm_plan plan = gemm_choose_plan(&far, &(gemm_tuning){0}, &zen, 2);
    assert_true(plan.strategy == GEMM_DOTS && plan.threads == 2);
    assert_int_equal(plan.parts.m, 1);
    assert_int_equal(gemm_choose_plan(&near, &(gemm_tuning){0}, &zen, 2).parts.m, 2);
}

static void threads_share_a_few_long_dots_evenly(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    gemm_plan plan = plan_on(&zen, 1, 113, 1, 1952, 2);
    assert_true(plan.strategy == GEMM_DOTS && plan.parts.k == 1);
    assert_int_equal(task_numbered(&plan, 0).n.count, 60);
    assert_int_equal(task_numbered(&plan, 1).n.count, 53);
    assert_int_equal(plan_on(&zen5, 1, 67, 1, 2237, 2).task.n, 36);
}

static void threads_share_the_lines_of_a_narrow_staged_c_and_not_its_k(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    gemm_problem problem = product_of_column_major_a(134, 7, 900);
    gemm_plan plan = gemm_choose_plan(&problem, &follows_strides, &zen5, 2);
    assert_true(gemm_code_stages_c(&plan));
    assert_int_equal(plan.parts.k, 1);
    assert_int_equal(plan.task.n, 80);
    problem = product_of_column_major_a(1300, 9, 917);
    assert_int_equal(gemm_choose_plan(&problem, &follows_strides, &zen5, 2).parts.k, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_share_a_few_long_dots_evenly),
        cmocka_unit_test(threads_share_the_lines_of_a_narrow_staged_c_and_not_its_k),
        cmocka_unit_test(threads_of_dots_do_not_each_read_all_of_a_far_b),
        cmocka_unit_test(many_cores_share_their_panels_and_spare_the_memory),
        cmocka_unit_test(threads_divide_a_scattered_c_evenly_by_columns),
        cmocka_unit_test(dots_scatter_beside_an_addend_that_is_the_same_in_every_row),
        cmocka_unit_test(threads_add_up_partial_sums_in_lines_of_their_own),
        cmocka_unit_test(a_few_threads_share_no_panel),
        cmocka_unit_test(threads_share_neither_a_large_b_in_l2_nor_its_short_rows),
        cmocka_unit_test(threads_read_one_b_in_place_where_each_l2_keeps_it),
        cmocka_unit_test(generated_rows_are_cut_for_stealing_only_if_b_stays_in_l2),
        cmocka_unit_test(the_columns_of_a_shallow_c_are_not_stolen_while_the_caches_keep_it),
        cmocka_unit_test(
            threads_keep_the_rows_of_a_shallow_c_whole_unless_they_are_few_or_very_long),
        cmocka_unit_test(threads_do_not_each_copy_a_large_b_for_a_few_rows),
        cmocka_unit_test(threads_part_a_pair_of_lines_only_if_a_has_rows_enough),
        cmocka_unit_test(threads_share_k_only_where_that_keeps_streams_whole),
        cmocka_unit_test(several_threads_pack_b_again_after_fewer_rows_than_one),
        cmocka_unit_test(threads_that_share_k_keep_their_sums_far_apart),
        cmocka_unit_test(with_avx2_a_lone_strip_of_dots_divides_k_only_if_it_is_very_long),
        cmocka_unit_test(large_products_of_any_shape_occupy_64_cores),
        cmocka_unit_test(small_products_stay_on_one_thread),
    };
    return cmocka_run_group_tests_name("gemm planner with threads", tests, NULL, NULL);
}
