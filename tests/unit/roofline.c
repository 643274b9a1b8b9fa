/* How far a result may exceed a ceiling before it gets a warning. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include "harness/measure/roofline.h"

#undef fail /* cmocka has its own */
#include <cmocka.h>

static void bf16_may_exceed_the_peak_where_the_cpu_multiplies_it_itself(void **state)
{
    (void)state;
    result row = {.problem = "matmul 512x512x512 dtype=bf16", .bound = "fma"};
    assert_true(roofline_highest_credible(&row, TB_CPU_AVX512_VNNI) == 1.25);
    assert_true(roofline_highest_credible(&row, TB_CPU_AVX512_BF16) == 2.5);
    assert_true(isinf(roofline_highest_credible(&row, TB_CPU_AVX512_BF16 | TB_CPU_AMX)));
    row.bound = "dram";
    assert_true(roofline_highest_credible(&row, TB_CPU_AVX512_BF16 | TB_CPU_AMX) == 1.25);
}

static void f32_may_do_so_only_with_a_declared_loss_of_accuracy(void **state)
{
    (void)state;
    result row = {.problem = "matmul 512x512x512 dtype=f32", .bound = "fma"};
    assert_true(roofline_highest_credible(&row, TB_CPU_AVX512_BF16 | TB_CPU_AMX) == 1.25);
    row.caveats = &(report_caveat){.kind = "accuracy"};
    row.caveat_count = 1;
    assert_true(roofline_highest_credible(&row, 0) == 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bf16_may_exceed_the_peak_where_the_cpu_multiplies_it_itself),
        cmocka_unit_test(f32_may_do_so_only_with_a_declared_loss_of_accuracy),
    };
    return cmocka_run_group_tests_name("roofline", tests, NULL, NULL);
}
