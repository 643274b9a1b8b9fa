/* For tests of what the GEMM planner chooses. */
#ifndef TESTS_UNIT_GEMM_PLANS_H
#define TESTS_UNIT_GEMM_PLANS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "tests/unit/best_isa.h"
#include "tests/unit/gemm_examples.h"
#include "variants/gemm/planner.h"

/* The same, whichever CPU runs the test. */
static inline gemm_tuning tuning_for(simd_design design)
{
    gemm_tuning tuning = {0};
    gemm_describe_cpu(&tuning, design);
    tuning.l2s_share_lines = design != SIMD_SAPPHIRE_RAPIDS;
    return tuning;
}

static inline gemm_plan plan_on(const tb_machine *machine, size_t batch, size_t m, size_t n,
                                size_t k, int threads)
{
    gemm_problem problem = product(batch, m, n, k);
    return gemm_choose_plan(&problem, &(gemm_tuning){0}, machine, threads);
}

static inline gemm_plan server_plan(size_t batch, size_t m, size_t n, size_t k, int threads)
{
    tb_machine server = xeon;
    server.isa = best_isa();
    return plan_on(&server, batch, m, n, k, threads);
}

static inline void assert_blocks(gemm_plan plan, size_t width, size_t depth)
{
    assert_int_equal(plan.strategy, GEMM_GENERATED);
    assert_int_equal(plan.task.n, width);
    assert_int_equal(plan.depth, depth);
}

static inline void assert_reading(gemm_plan plan, gemm_way_to_read way, size_t width, size_t depth)
{
    assert_blocks(plan, width, depth);
    assert_int_equal(plan.reading.way, way);
}

#endif
