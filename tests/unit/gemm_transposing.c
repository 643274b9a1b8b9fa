/* Generated code that copies a B with contiguous columns into rows, and when it is planned. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/base/memory.h"
#include "tests/unit/gemm_exact.h"
#include "tests/unit/gemm_plans.h"
#include "variants/gemm/gemm.h"
#include "variants/gemm/pieces.h"

/* Memory of this size, between two such stretches that cannot be touched. */
static char *map_guarded(size_t room)
{
    char *rooms = mmap(NULL, 3 * room, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(rooms, MAP_FAILED);
    assert_int_equal(mprotect(rooms + room, room, PROT_READ | PROT_WRITE), 0);
    return rooms + room;
}

/* B lies at one end of its room, and the copy at the far end of its own. */
static void assert_transposes(const tb_machine *machine, tb_dtype type, gemm_sizes size, int trial)
{
    size_t room = 2 * (size_t)sysconf(_SC_PAGESIZE), bytes = tb_size_of(type);
    char *rooms[] = {map_guarded(room), map_guarded(room)};
    tb_tensor in[2];
    tb_call call = fenced_call(in, type, size, machine);
    char *b = rooms[0] + (trial % 2 ? 0 : room - size.n * size.k * bytes);
    for (size_t i = 0; i < size.n * size.k; i++)
        element_store(b + i * bytes, type, (double)random_below(9) - 4);
    in[1].data = b, in[1].stride[0] = 1, in[1].stride[1] = (ptrdiff_t)size.k;

    gemm_problem problem = gemm_problem_of(&call);
    assert_true(gemm_can_transpose_b(&problem));
    gemm_blocking blocking = {.depth = size.k,
                              .share_rows = size.m,
                              .given_b_column = problem.b.column,
                              .b_fetcher = (gemm_b_fetcher)random_below(GEMM_TILES_FETCH + 1),
                              .transposes_widely = trial / 2 % 2};
    size_t row = copied_row(gemm_kernels_for(type, machine), size.n);
    problem.b = (gemm_matrix){NULL, (ptrdiff_t)row, (ptrdiff_t)bytes};
    gemm_function *multiply = gemm_generate(&problem, blocking, &(gemm_tuning){0}, machine);
    assert_non_null(multiply);
    memset(rooms[1], 0xff, room);
    multiply(in[0].data, b, call.out.data, NULL, NULL, rooms[1] + room - size.k * row);
    assert_right(&call, trial);

    munmap(rooms[0] - room, 3 * room);
    munmap(rooms[1] - room, 3 * room);
    free_all();
}

static void every_small_b_is_transposed_exactly_and_within_bounds(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    tb_machine machine = zen;
    machine.scratch = scratch;
    random_state = 11;
    for (size_t k = 2; k <= 18; k++)
        for (size_t n = 1; n <= 25; n++)
            for (int trial = 0; trial < 8; trial++) {
                machine.isa = random_below(2) ? best_isa() : TB_AVX2;
                assert_transposes(&machine, trial < 4 ? TB_F32 : TB_F64,
                                  (gemm_sizes){1 + random_below(5), n, k}, trial);
            }
}

/* A NaN follows each column of C, and must stay. */
static void assert_unstages(tb_dtype type, gemm_sizes size, int trial)
{
    tb_machine machine = zen;
    machine.isa = random_below(2) ? best_isa() : TB_AVX2;
    machine.scratch = scratch, machine.parallel = pool_run, machine.barrier = pool_barrier;
    tb_tensor in[2];
    tb_call call = fenced_call(in, type, size, &machine);
    tb_tensor columns = fenced_matrix(type, size.n, size.m);
    call.out = transposed(columns);
    if (trial % 3 == 0)
        in[1] = transposed(fenced_matrix(type, size.n, size.k));
    call.threads = 1 + trial % 4;
    const long params[] = {GEMM_GENERATED + 1, 1, [7] = call.threads > 1 ? 2 : 0};
    memcpy(call.params, params, sizeof params);
    assert_int_equal(gemm_prepare(&call), TB_OK);
    assert_non_null(strstr(call.impl, "generated, blocks"));
    assert_int_equal(gemm_run(&call), TB_OK);
    assert_right(&call, trial);
    for (size_t j = 0; j < size.n; j++)
        assert_true(isnan(element_load(place_of(&columns, j, size.m), type)));
    free_all();
}

/* On several threads, the last task of 17 or 33 columns has only one. */
static void a_column_major_c_of_few_rows_is_stored_exactly(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    random_state = 12;
    int trial = 0;
    for (size_t m = 2; m <= 21; m++)
        for (size_t n = 2; n <= 36; n++, trial++) {
            gemm_sizes size = {m, n, 1 + random_below(9)};
            assert_unstages(TB_F64, size, trial);
            assert_unstages(TB_F32, size, trial);
        }
}

/* These have folded tails, and several blocks along k. */
static void a_deep_product_stores_such_a_c_exactly_too(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    random_state = 13;
    for (int trial = 0; trial < 60; trial++) {
        gemm_sizes size = {2 + random_below(39), 2 + random_below(100), 20 + random_below(1500)};
        assert_unstages(trial % 5 ? TB_F32 : TB_F64, size, trial);
    }
}

static gemm_plan plan_for(gemm_problem problem)
{
    return gemm_choose_plan(&problem, &(gemm_tuning){0}, &zen, 1);
}

static void a_zen_5_transposes_a_small_b_with_wide_vectors(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t cases[][4] = {{2, 373, 23, true}, {14, 512, 64, true}, {14, 513, 64, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_problem problem = product(1, cases[i][0], cases[i][1], cases[i][2]);
        problem.b = gemm_transposed(product(1, 1, problem.k, problem.n).b);
        gemm_plan plan = gemm_choose_plan(&problem, &follows_strides, &zen5, 1);
        assert_true(gemm_code_transposes_b(&plan));
        assert_int_equal(gemm_transposes_widely(&plan), cases[i][3]);
        plan = gemm_choose_plan(&problem, &(gemm_tuning){0}, &zen5, 1);
        assert_false(gemm_transposes_widely(&plan));
    }
}

static bool transposes(gemm_problem problem)
{
    gemm_plan plan = plan_for(problem);
    return gemm_code_transposes_b(&plan);
}

static void with_avx2_a_short_a_has_a_deeper_b_transposed(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    assert_true(transposes(layer(TB_F32, 92, 2109, 297)));
    assert_true(transposes(layer(TB_F32, 41, 377, 687)));
    assert_false(transposes(layer(TB_F32, 41, 377, 2100)));
    assert_true(plan_for(layer(TB_F32, 24, 477, 463)).swapped); /* which fills its vectors */
    assert_false(transposes(layer(TB_F32, 185, 2911, 297)));
    assert_true(transposes(layer(TB_F32, 184, 20, 1075))); /* its copy is small, having no gaps */
    gemm_problem gapped = layer(TB_F32, 92, 2109, 297);
    gapped.b.row *= 2, gapped.b.column *= 2;
    assert_false(plan_for(gapped).copies_b);
}

static gemm_plan plan_for_column_major_a(size_t m, size_t n, size_t k, int threads)
{
    gemm_problem problem = product_of_column_major_a(m, n, k);
    return gemm_choose_plan(&problem, &(gemm_tuning){0}, &zen, threads);
}

static void a_column_major_a_fills_the_vectors_that_a_few_columns_would_not(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    gemm_plan plan = plan_for_column_major_a(7397, 10, 43, 64);
    assert_true(plan.strategy == GEMM_GENERATED && plan.swapped && plan.stages_c);
    assert_int_equal(plan.task.m, 10);
    assert_blocks(plan_for_column_major_a(3020, 4, 18, 1), 1008, 18); /* so that C stays in L1 */
    assert_true(plan_for_column_major_a(4000, 16, 1920, 1).swapped);
    assert_int_equal(plan_for_column_major_a(2380, 7, 13, 2).threads, 2);
    assert_true(plan_for_column_major_a(2048, 30, 400, 1).swapped); /* A's columns crowd */
    assert_true(plan_for_column_major_a(6957, 3, 14, 1).stages_c);
    assert_false(plan_for(product(1, 3587, 2, 5)).swapped); /* two rows wait for their loads */
    assert_false(plan_for_column_major_a(4471, 17, 4, 1).swapped); /* too shallow to pay */
}

static gemm_plan wide_plan_for(gemm_problem problem)
{
    return gemm_choose_plan(&problem, &follows_strides, &zen5, 1);
}

static bool wide_tiles_stage_c(gemm_problem problem)
{
    gemm_plan plan = wide_plan_for(problem);
    return gemm_code_stages_c(&plan);
}

static void wide_tiles_stage_c_only_for_a_clear_gain(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    assert_true(wide_tiles_stage_c(product_of_column_major_a(1589, 6, 100)));
    assert_true(wide_tiles_stage_c(product_of_column_major_a(67, 2, 37)));
    assert_false(wide_tiles_stage_c(product_of_column_major_a(4011, 7, 3)));   /* too shallow */
    assert_false(wide_tiles_stage_c(product_of_column_major_a(759, 31, 965))); /* nearly full */
}

static void wide_tiles_transpose_a_deep_b_only_if_it_is_far(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    gemm_plan far = wide_plan_for(layer(TB_F32, 24, 45874, 218));
    assert_true(gemm_code_transposes_b(&far));
    assert_int_equal(far.b_fetcher, GEMM_TILES_FETCH);
    assert_false(wide_plan_for(layer(TB_F32, 24, 4587, 218)).copies_b);
    assert_false(wide_plan_for(layer(TB_F32, 64, 4096, 1024)).copies_b);
}

static void four_columns_take_dots_over_a_tall_a_that_is_near(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    gemm_plan near = plan_for(layer(TB_F32, 2270, 4, 139));
    assert_int_equal(near.strategy, GEMM_DOTS);
    assert_false(near.swapped);
    assert_int_equal(near.depth, 139);
    assert_true(plan_for(layer(TB_F32, 22700, 4, 139)).swapped);
}

static void twenty_rows_take_dots_unless_b_needs_converting(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    assert_int_equal(plan_for(layer(TB_F32, 20, 114, 823)).strategy, GEMM_DOTS);
    assert_int_equal(plan_for(layer(TB_BF16, 26, 542, 222)).strategy, GEMM_PACKED);
}

static void a_few_rows_take_dots_once_the_columns_are_long(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    assert_true(transposes(layer(TB_F32, 1, 27, 10)));
    assert_true(transposes(layer(TB_F32, 7, 29, 66)));
    assert_int_equal(plan_for(layer(TB_F32, 3, 85, 82)).strategy, GEMM_DOTS);

    gemm_problem dense = layer(TB_F32, 3, 10, 62);
    assert_int_equal(plan_for(dense).strategy, GEMM_DOTS);
    dense.has_epilogue = true, dense.bias.column = 4; /* which dots apply in short vectors */
    assert_true(transposes(dense));
}

static gemm_b_fetcher fetcher_of(gemm_problem problem)
{
    const gemm_tuning generated = {.strategy = GEMM_GENERATED + 1, .transposes = 1};
    gemm_plan plan = gemm_choose_plan(&problem, &generated, &zen, 1);
    assert_true(gemm_code_transposes_b(&plan));
    return plan.b_fetcher;
}

static void with_a_few_rows_only_short_columns_from_beyond_l2_are_prefetched(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    assert_int_equal(fetcher_of(layer(TB_F32, 3, 100000, 12)), GEMM_COPY_FETCHES);
    assert_int_equal(fetcher_of(layer(TB_F32, 3, 10000, 12)), GEMM_NO_FETCHER);
    assert_int_equal(fetcher_of(layer(TB_F32, 3, 9000, 229)), GEMM_NO_FETCHER);
}

static void more_rows_prefetch_the_next_tasks_columns_if_those_adjoin(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    gemm_problem far = layer(TB_F32, 25, 9000, 229);
    assert_int_equal(fetcher_of(far), GEMM_TILES_FETCH);
    assert_int_equal(fetcher_of(layer(TB_F32, 4, 100000, 12)), GEMM_TILES_FETCH);
    assert_int_equal(fetcher_of(layer(TB_F32, 25, 900, 229)), GEMM_NO_FETCHER);
    assert_int_equal(fetcher_of(layer(TB_F32, 300, 2000, 500)), GEMM_NO_FETCHER);
    far.b.column *= 2;
    assert_int_equal(fetcher_of(far), GEMM_NO_FETCHER);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_small_b_is_transposed_exactly_and_within_bounds),
        cmocka_unit_test(with_avx2_a_short_a_has_a_deeper_b_transposed),
        cmocka_unit_test(a_column_major_c_of_few_rows_is_stored_exactly),
        cmocka_unit_test(a_zen_5_transposes_a_small_b_with_wide_vectors),
        cmocka_unit_test(a_deep_product_stores_such_a_c_exactly_too),
        cmocka_unit_test(a_column_major_a_fills_the_vectors_that_a_few_columns_would_not),
        cmocka_unit_test(wide_tiles_stage_c_only_for_a_clear_gain),
        cmocka_unit_test(wide_tiles_transpose_a_deep_b_only_if_it_is_far),
        cmocka_unit_test(four_columns_take_dots_over_a_tall_a_that_is_near),
        cmocka_unit_test(twenty_rows_take_dots_unless_b_needs_converting),
        cmocka_unit_test(a_few_rows_take_dots_once_the_columns_are_long),
        cmocka_unit_test(with_a_few_rows_only_short_columns_from_beyond_l2_are_prefetched),
        cmocka_unit_test(more_rows_prefetch_the_next_tasks_columns_if_those_adjoin),
    };
    return cmocka_run_group_tests_name("gemm_transposing", tests, NULL, NULL);
}
