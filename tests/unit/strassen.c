/* How many levels `strassen` chooses, at sizes too large to run in a test. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "harness/base/memory.h"
#include "harness/load/registry.h"

static void *blocks[8];
static size_t block_count;

static void *scratch(size_t bytes)
{
    assert_in_range(block_count, 0, COUNT_OF(blocks) - 1);
    assert_int_equal(posix_memalign(&blocks[block_count], 4096, bytes), 0);
    return memset(blocks[block_count++], 0, bytes);
}

static tb_tensor matrix(size_t rows, size_t columns)
{
    return (tb_tensor){
        .dtype = TB_F32, .axes = 2, .shape = {rows, columns}, .stride = {(ptrdiff_t)columns, 1}};
}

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
        while (block_count)
            free(blocks[--block_count]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_second_level_needs_longer_sides_with_threads_or_a_large_l2),
    };
    return cmocka_run_group_tests_name("strassen", tests, NULL, NULL);
}
