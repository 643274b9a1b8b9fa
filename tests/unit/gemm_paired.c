/* The strategies for pairs of bf16, whose instructions flush subnormals that they must keep. */
#include "harness/base/memory.h"
#include "harness/machine/pool.h"
#include "tests/unit/gemm_exact.h"

static tb_machine pairing_machine(void)
{
    if (!can_pair())
        skip();
    tb_machine machine = wide_machine;
    machine.extensions = TB_CPU_AVX512_BF16;
    machine.parallel = pool_run;
    machine.barrier = pool_barrier;
    return machine;
}

static tb_call paired_call(tb_tensor in[4], gemm_sizes size, const tb_machine *machine)
{
    tb_call call = fenced_call(in, TB_BF16, size, machine);
    call.params[0] = GEMM_PAIRED + 1;
    call.params[1] = 1;
    return call;
}

/* Bit 0 of `layout` makes A column-major, and bit 1 does so for B. */
static void lay_out(tb_tensor in[2], size_t layout)
{
    for (size_t i = 0; i < 2; i++)
        if (layout >> i & 1)
            in[i] = transposed(fenced_matrix(TB_BF16, in[i].shape[1], in[i].shape[0]));
}

static void make_dense(tb_call *call, tb_tensor in[4])
{
    size_t m = call->out.shape[0], n = call->out.shape[1];
    in[1] = transposed(in[1]);
    in[2] = (tb_tensor){.data = fenced_matrix(TB_BF16, 1, n).data,
                        .dtype = TB_BF16,
                        .axes = 1,
                        .shape = {n},
                        .stride = {1}};
    in[3] = fenced_matrix(TB_BF16, m, n);
    call->op = "dense";
    call->inputs = 4;
}

static void set(const tb_tensor *matrix, size_t row, size_t column, double value)
{
    element_store(place_of(matrix, row, column), TB_BF16, value);
}

static void clear(const tb_tensor *tensor)
{
    for (size_t i = 0; i < tb_elements(tensor); i++)
        element_store(tb_locate(tensor, tensor->axes, i), TB_BF16, 0);
}

/* These need a column-major B, and so a K of more than 1. */
static void ask_for_dots(tb_call *call, tb_tensor in[2], size_t layout)
{
    call->params[0] = GEMM_PAIRED_DOTS + 1;
    lay_out(in, layout | 2);
}

static void assert_exact_as_asked(tb_call *call, size_t trial)
{
    assert_exact_by(call->params[0] == GEMM_PAIRED + 1 ? "paired," : "paired dots,", call, trial);
}

static void every_tile_takes_in_its_own_elements_and_nothing_more(void **state)
{
    (void)state;
    tb_machine machine = pairing_machine();
    random_state = 1;
    for (size_t trial = 0; trial < 1200; trial++) {
        tb_tensor in[4];
        gemm_sizes size = {1 + random_below(32), 1 + random_below(140), random_length()};
        tb_call call = paired_call(in, size, &machine);
        lay_out(in, trial);
        call.params[3] = (long)random_below(2) * 32;
        if (random_below(2))
            make_dense(&call, in), call.relu = random_below(2);
        assert_exact_as_asked(&call, trial);
    }
}

static void so_do_dots_in_any_blocks_and_shares(void **state)
{
    (void)state;
    tb_machine machine = pairing_machine();
    random_state = 4;
    for (size_t trial = 0; trial < 1200; trial++) {
        tb_tensor in[4];
        gemm_sizes size = {1 + random_below(trial % 5 ? 20 : 120), 1 + random_below(70),
                           1 + random_length()};
        tb_call call = paired_call(in, size, &machine);
        ask_for_dots(&call, in, trial);
        call.threads = 1 + (int)random_below(3);
        call.params[3] = (long)random_below(3) * 40;
        call.params[7] = (long)random_below(4);
        if (random_below(2))
            make_dense(&call, in), call.relu = random_below(2);
        assert_exact_as_asked(&call, trial);
    }
}

/* Each product is one element of A times one of B, wherever they are. */
static void assert_lone_subnormals_are_found(bool by_dots)
{
    tb_machine machine = pairing_machine();
    const double factors[][2] = {{0x1p-130, 0x1p100}, {-0x1p100, 0x1p-133}, {0x1p-30, -0x1p-100}};
    random_state = 2;
    for (size_t trial = 0; trial < 1200; trial++) {
        tb_tensor in[4];
        gemm_sizes size = {1 + random_below(40), 1 + random_below(140), by_dots + random_length()};
        tb_call call = paired_call(in, size, &machine);
        if (by_dots)
            ask_for_dots(&call, in, trial);
        else
            lay_out(in, trial);
        if (trial % 8 == 0)
            join_rows(&in[0]);
        clear(&in[0]), clear(&in[1]);
        size_t step = random_below(size.k);
        set(&in[0], random_below(size.m), step, factors[trial % 3][0]);
        set(&in[1], step, random_below(size.n), factors[trial % 3][1]);
        assert_exact_as_asked(&call, trial);
    }
}

static void a_lone_subnormal_is_found_in_any_operand_or_product(void **state)
{
    (void)state;
    assert_lone_subnormals_are_found(false);
}

static void dots_find_it_too(void **state)
{
    (void)state;
    assert_lone_subnormals_are_found(true);
}

/* (1 + 2^-7)^2 - (1 + 2^-6) = 2^-14 */
static void normal_products_may_cancel_to_a_subnormal(void **state)
{
    (void)state;
    tb_machine machine = pairing_machine();
    for (int exponent = -119; exponent <= -108; exponent++) {
        tb_tensor in[4];
        tb_call call = paired_call(in, (gemm_sizes){1, 1, 2}, &machine);
        set(&in[0], 0, 0, ldexp(1 + 0x1p-7, exponent));
        set(&in[0], 0, 1, ldexp(1 + 0x1p-6, exponent));
        set(&in[1], 0, 0, 1 + 0x1p-7);
        set(&in[1], 1, 0, -1);
        assert_exact_as_asked(&call, (size_t)-exponent);
    }
}

static void a_subnormal_survives_from_an_earlier_block_the_bias_or_the_addend(void **state)
{
    (void)state;
    tb_machine machine = pairing_machine();
    random_state = 3;
    for (size_t trial = 0; trial < 300; trial++) {
        tb_tensor in[4];
        gemm_sizes size = {1 + random_below(32), 1 + random_below(140), 96};
        size_t row = random_below(size.m), column = random_below(size.n);
        tb_call call = paired_call(in, size, &machine);
        clear(&in[0]);
        if (trial % 3 == 0) {
            call.params[3] = 32;
            set(&in[0], row, 0, 0x1p-130);
        } else {
            make_dense(&call, in);
            clear(&in[2]), clear(&in[3]);
            element_store(trial % 3 == 1 ? tb_locate(&in[2], 1, column)
                                         : place_of(&in[3], row, column),
                          TB_BF16, 0x1p-130);
        }
        assert_exact_as_asked(&call, trial);
    }
}

static void constant_weights_are_searched_when_they_are_packed(void **state)
{
    (void)state;
    tb_machine machine = pairing_machine();
    tb_tensor in[4];
    tb_call call = paired_call(in, (gemm_sizes){17, 70, 45}, &machine);
    clear(&in[1]);
    set(&in[1], 44, 69, 0x1p-130);
    set(&in[0], 6, 44, 0x1p100);
    make_dense(&call, in);
    clear(&in[2]), clear(&in[3]);
    gemm_problem problem = gemm_problem_of(&call);
    problem.has_constant_b = true;
    assert_int_equal(gemm_prepare_problem(&call, &problem), TB_OK);
    call.packed = scratch(call.packed_bytes);
    assert_int_equal(gemm_pack(&call), TB_OK);
    assert_int_equal(gemm_run(&call), TB_OK);
    assert_right(&call, 0);
    free_all();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_tile_takes_in_its_own_elements_and_nothing_more),
        cmocka_unit_test(so_do_dots_in_any_blocks_and_shares),
        cmocka_unit_test(a_lone_subnormal_is_found_in_any_operand_or_product),
        cmocka_unit_test(dots_find_it_too),
        cmocka_unit_test(normal_products_may_cancel_to_a_subnormal),
        cmocka_unit_test(a_subnormal_survives_from_an_earlier_block_the_bias_or_the_addend),
        cmocka_unit_test(constant_weights_are_searched_when_they_are_packed),
    };
    return cmocka_run_group_tests_name("gemm_paired", tests, NULL, NULL);
}
