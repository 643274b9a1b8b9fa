/* Made-up machines and problems, for tests that plan or generate code but do not run it. */
#ifndef TESTS_UNIT_GEMM_EXAMPLES_H
#define TESTS_UNIT_GEMM_EXAMPLES_H

#include "variants/gemm/generate/generator.h"
#include "variants/gemm/plan.h"

static const tb_machine zen = {
    .isa = TB_AVX2, .l1 = 32 << 10, .l2 = 512 << 10, .l3 = 32 << 20, .cores_per_l3 = 8};
static const tb_machine zen5 = {.isa = TB_AVX512, .l1 = 48 << 10, .l2 = 1 << 20, .l3 = 32 << 20};
static const tb_machine xeon = {
    .isa = TB_AVX512, .l1 = 48 << 10, .l2 = 2 << 20, .l3 = 96 << 20, .cores_per_l3 = 32};

static const gemm_tuning follows_strides = {
    .follows_strides = true, .has_several_l3s = true, .repeats_slowly = true};

static inline gemm_problem product(size_t batch, size_t m, size_t n, size_t k)
{
    return (gemm_problem){.batch = batch,
                          .m = m,
                          .n = n,
                          .k = k,
                          .type = TB_F32,
                          .a = {NULL, 4 * (ptrdiff_t)k, 4},
                          .b = {NULL, 4 * (ptrdiff_t)n, 4},
                          .c = {NULL, 4 * (ptrdiff_t)n, 4}};
}

static inline gemm_problem product_of_column_major_a(size_t m, size_t n, size_t k)
{
    gemm_problem problem = product(1, m, n, k);
    problem.a = (gemm_matrix){NULL, 4, 4 * (ptrdiff_t)m};
    return problem;
}

/* As dense poses it, with B's columns contiguous. */
static inline gemm_problem layer(tb_dtype type, size_t m, size_t n, size_t k)
{
    ptrdiff_t size = (ptrdiff_t)tb_size_of(type);
    return (gemm_problem){.batch = 1,
                          .m = m,
                          .n = n,
                          .k = k,
                          .type = type,
                          .a = {NULL, size * (ptrdiff_t)k, size},
                          .b = {NULL, size, size * (ptrdiff_t)k},
                          .c = {NULL, size * (ptrdiff_t)n, size}};
}

/* For a task that has so many of an f32 problem's columns, in blocks so deep. */
static inline generator tiling_on(const tb_machine *machine, gemm_tuning tuning,
                                  gemm_way_to_read way, gemm_problem problem, size_t columns,
                                  size_t depth)
{
    bool c_is_near = gemm_is_c_near(&problem, machine);
    problem.n = columns;
    bool is_avx512 = machine->isa == TB_AVX512;
    generator self = {.code.is_avx512 = is_avx512,
                      .problem = &problem,
                      .depth = depth,
                      .share_rows = problem.m,
                      .b_is_near = gemm_span_of_b(&problem) <= machine->l1,
                      .c_is_near = c_is_near,
                      .way = way,
                      .row_bytes = 4 * columns,
                      .widest = is_avx512 ? 64 : 32,
                      .registers = is_avx512 ? 32 : 16};
    generator_choose_tiling(&self, &tuning, machine);
    self.problem = NULL;
    return self;
}

#endif
