/* `strassen` on made-up machines. Small integers make its sums exact. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "harness/base/memory.h"
#include "harness/load/registry.h"
#include "tests/unit/made_up_machine.h"

static tb_tensor matrix(size_t rows, size_t columns)
{
    return (tb_tensor){
        .dtype = TB_F32, .axes = 2, .shape = {rows, columns}, .stride = {(ptrdiff_t)columns, 1}};
}

static tb_tensor random_matrix(size_t rows, size_t columns)
{
    tb_tensor tensor = matrix(rows, columns);
    float *elements = tensor.data = scratch(rows * columns * sizeof(float));
    for (size_t i = 0; i < rows * columns; i++)
        elements[i] = (float)random_below(9) - 4;
    return tensor;
}

static void assert_right(const tb_call *call, int trial)
{
    size_t m = call->out.shape[0], n = call->out.shape[1], k = call->in[0].shape[1];
    const float *a = call->in[0].data, *b = call->in[1].data, *c = call->out.data;
    for (size_t index = 0; index < m * n; index++) {
        float sum = 0;
        for (size_t p = 0; p < k; p++)
            sum += a[index / n * k + p] * b[p * n + index % n];
        if (c[index] != sum)
            fail_msg("trial %d, %zux%zux%zu (%s): element %zu is %g, not %g", trial, m, n, k,
                     call->impl, index, c[index], sum);
    }
}

static void any_teams_give_the_exact_product_overlapped_or_not(void **state)
{
    (void)state;
    const tb_variant *strassen = registry_find("matmul", "strassen");
    random_state = 1;
    for (int trial = 0; trial < 400; trial++) {
        tb_machine machine = random_machine();
        machine.l3 = 1 + random_below((size_t)4096 << random_below(8)); /* for several bands of A */
        size_t m = 1 + random_below((size_t)4 << random_below(6)),
               n = 1 + random_below((size_t)16 << random_below(6)),
               k = 1 + random_below((size_t)4 << random_below(6));
        tb_tensor in[] = {random_matrix(m, k), random_matrix(k, n)};
        bool overlaps = trial % 4 > 0;
        tb_call call = {in,
                        2,
                        random_matrix(m, n),
                        .op = "matmul",
                        .machine = &machine,
                        .threads = 1 + (int)random_below(8),
                        .params = {1 + (long)random_below(2), 0, 0, 1 + overlaps}};
        assert_int_equal(strassen->prepare(&call), TB_OK);
        assert_int_equal(strstr(call.impl, "overlapped") != NULL, overlaps);
        for (int run = 0; run < 2; run++) /* the second must not build on the first */
            assert_int_equal(strassen->run(&call), TB_OK);
        assert_right(&call, trial);
        free_all();
    }
}

/* These sizes are too large to run in a test. */
static void a_second_level_needs_longer_sides_with_threads_or_a_large_l2(void **state)
{
    (void)state;
    const struct {
        size_t side, k, l2;
        int threads;
        const char *levels;
    } cases[] = {{2048, 2048, 512 << 10, 1, "2 levels"}, {2048, 1024, 512 << 10, 1, "1 level"},
                 {2048, 2048, 512 << 10, 2, "1 level"},  {4096, 4096, 512 << 10, 2, "2 levels"},
                 {2048, 2048, 2 << 20, 1, "1 level"},    {4096, 4096, 2 << 20, 1, "2 levels"},
                 {4096, 4096, 2 << 20, 2, "1 level"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        size_t side = cases[i].side;
        tb_machine machine = {.l1 = 32 << 10,
                              .l2 = cases[i].l2,
                              .l3 = 32 << 20,
                              .scratch = scratch,
                              .cores_per_l3 = 8};
        tb_tensor in[] = {matrix(side, cases[i].k), matrix(cases[i].k, side)};
        tb_call call = {in,
                        2,
                        matrix(side, side),
                        .op = "matmul",
                        .machine = &machine,
                        .threads = cases[i].threads};
        assert_int_equal(registry_find("matmul", "strassen")->prepare(&call), TB_OK);
        assert_non_null(strstr(call.impl, cases[i].levels));
        free_all();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_teams_give_the_exact_product_overlapped_or_not),
        cmocka_unit_test(a_second_level_needs_longer_sides_with_threads_or_a_large_l2),
    };
    return cmocka_run_group_tests_name("strassen", tests, NULL, NULL);
}
