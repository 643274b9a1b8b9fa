/* qmatmul's `fast` on random problems, with small caches and many threads, against the judge. */
#include <malloc.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>
#undef fail /* the harness has its own */

#include "harness/base/random.h"
#include "harness/check/operands.h"
#include "harness/load/call.h"
#include "harness/load/registry.h"
#include "harness/machine/cpu.h"
#include "harness/machine/pool.h"
#include "harness/problem/blocks.h"
#include "harness/problem/spelling.h"

/* Of the exact size, so that AddressSanitizer sees a step beyond it. */
static void *zeroed(size_t bytes)
{
    void *memory = memalign(64, bytes);
    assert_non_null(memory);
    return memset(memory, 0, bytes);
}

static problem random_problem(generator *random)
{
    const dtype_traits *type = dtype_of((tb_dtype)(TB_Q8_0 + random_below(random, 4)));
    size_t m = 1 + random_below(random, (size_t)2 << random_below(random, 7));
    size_t n = 1 + random_below(random, 100), blocks = 1 + random_below(random, 5);
    char *text = text_format("qmatmul %zux%zux%zu dtype=%s", m, n, blocks * type->blocks->values,
                             type->name);
    problem parsed;
    failure why;
    assert_true(problem_parse(text, &parsed, &why));
    free(text);
    return parsed;
}

static void run_and_judge(const problem *of, tb_call *call, const dataset *data)
{
    const tb_variant *fast = registry_find("qmatmul", "fast");
    operands all;
    failure why;
    tb_tensor *tensors = call_describe(call, of);
    assert_int_equal(fast->prepare(call), TB_OK);
    assert_true(operands_place(&all, of, FLUSH_WITH_END, 1, 0, &why));
    operands_poison(&all);
    assert_true(operands_write(&all, data, NULL, &why));
    operands_lend(&all, 0, tensors);
    call->out = call->outs[0];
    call->packed = zeroed(call->packed_bytes);
    assert_int_equal(fast->pack(call), TB_OK);
    for (int run = 0; run < 2; run++) /* the second must not build on the first */
        assert_int_equal(fast->run(call), TB_OK);

    double max_error = 0;
    if (operands_judge(&all, 0, data, NULL, &max_error, &why))
        why = (failure){""};
    assert_string_equal(why.text, "");
    operands_free(&all);
    free(call->packed);
    free(call->state);
    free(tensors);
}

static void every_plan_is_right_on_every_kind_of_data(void **state)
{
    (void)state;
    generator random = random_stream(1, 0);
    int threaded = 0;
    for (unsigned trial = 0; trial < 150; trial++) {
        problem of = random_problem(&random);
        tb_isa isa = trial % 4 ? cpu_best_isa() : TB_PORTABLE;
        tb_machine machine = {.isa = isa,
                              .l2 = 1 + random_below(&random, 1 << 17),
                              .parallel = pool_run,
                              .barrier = pool_barrier,
                              .scratch = zeroed,
                              .extensions = random_below(&random, 2) ? cpu_extensions(isa) : 0};
        tb_call call = {.machine = &machine, .threads = 1 + (int)random_below(&random, 9)};
        dataset data = {.kind = (data_kind)(trial % (DATA_PLAIN + 1)),
                        .round = (unsigned)random_below(&random, 3),
                        .seed = trial,
                        .effort = 1 << 20};
        run_and_judge(&of, &call, &data);
        threaded += strstr(call.impl, "threads") != NULL;
        problem_free(&of);
    }
    assert_true(threaded >= 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_plan_is_right_on_every_kind_of_data)};
    return cmocka_run_group_tests_name("qmatmul", tests, NULL, NULL);
}
