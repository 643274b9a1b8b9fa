/* The judge: its conversions, its comparisons, and the short cut of the products' reference. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/base/random.h"
#include "harness/check/operands.h"
#include "harness/problem/spelling.h"

#undef fail /* cmocka has its own */
#include <cmocka.h>

static void every_half_survives_a_round_trip(void **state)
{
    (void)state;
    for (tb_dtype dtype = TB_F16; dtype <= TB_BF16; dtype++)
        for (unsigned bits = 0; bits <= UINT16_MAX; bits++) {
            uint16_t stored = (uint16_t)bits, again;
            double value = dtype_load(dtype, &stored);
            dtype_store(dtype, &again, value);
            assert_true(isnan(value) ? isnan(dtype_load(dtype, &again)) : again == stored);
        }
}

static void rounding_goes_to_even_and_integers_saturate(void **state)
{
    static const struct {
        tb_dtype dtype;
        double value, rounded;
    } cases[] = {
        {TB_F16, 2049, 2048}, {TB_F16, 2051, 2052},      {TB_F16, 65519, 65504},
        {TB_F16, 0x1p-25, 0}, {TB_F16, 65520, INFINITY}, {TB_F16, 0x3p-25, 0x1p-23},
        {TB_BF16, 257, 256},  {TB_BF16, 259, 260},       {TB_I8, -2.5, -2},
        {TB_I8, 127.5, 127},  {TB_U8, -INFINITY, 0},     {TB_I32, 1e10, INT32_MAX},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_true(dtype_round(cases[i].dtype, cases[i].value) == cases[i].rounded);
}

static bool accepts(tb_dtype dtype, double value, double expected, double bound)
{
    double storage;
    dtype_store(dtype, &storage, value);
    tb_tensor output = {.data = &storage, .dtype = dtype};
    judge verdict = judge_start(&output, (leeway){0}, NULL);
    verdict.signed_zeros = true;
    judge_next(&verdict, expected, bound);
    return judge_accepts(&verdict, "out", &(failure){""});
}

static void an_element_passes_only_within_its_bound(void **state)
{
    (void)state;
    assert_true(accepts(TB_F32, 1.5, 1, 0.5));
    assert_false(accepts(TB_F32, 1.5, 1, 0.49));
    assert_false(accepts(TB_F32, NAN, 1, 1e30));
    assert_false(accepts(TB_F32, 1, NAN, 1));
    assert_false(accepts(TB_F32, -INFINITY, INFINITY, 0));
    assert_false(accepts(TB_F32, -0.0, 0, 0));
    assert_true(accepts(TB_BF16, 260, 259.5, 0.001));
    assert_false(accepts(TB_BF16, 258, 259.5, 0.001)); /* truncated */
}

/* The product in long double. One element is off by this share of its terms' magnitude. */
static void multiply(const operands *all, size_t spoilt, double error)
{
    const problem *of = all->problem;
    const tb_tensor *a = &all->seen[0], *b = &all->seen[1], *c = &all->stored[2];
    for (size_t at = 0; at < tb_elements(c); at++) {
        long double sum = 0, magnitude = 1e-20;
        size_t batch = at / of->n / of->m;
        for (size_t p = 0; p < of->k; p++) {
            long double term =
                dtype_load_exactly(a->dtype, tb_locate(a, 3, at / of->n * of->k + p)) *
                dtype_load_exactly(b->dtype,
                                   tb_locate(b, 3, (batch * of->k + p) * of->n + at % of->n));
            sum += term;
            magnitude += fabsl(term);
        }
        dtype_store(c->dtype, tb_locate(c, 3, at),
                    (double)(sum + (at == spoilt) * error * magnitude));
    }
}

static void lay_out(const char *text, const dataset *data, problem *built, operands *all)
{
    failure why;
    assert_true(problem_parse(text, built, &why));
    assert_true(operands_place(all, built, FLUSH_WITH_END, 1, 0, &why));
    operands_poison(all);
    assert_true(operands_write(all, data, NULL, &why));
    operands_seal(all);
}

static void the_short_cut_agrees_with_the_definition(void **state)
{
    static const char *const layouts[] = {"c", "f", "step", "flip", "padded"};
    generator random = random_stream(7, 0);
    (void)state;
    for (unsigned round = 0; round < 120; round++) {
        char text[128];
        bool wide = round % 2;
        snprintf(text, sizeof text, "matmul 2x%dx%dx%d dtype=%s layout=%s:%s",
                 1 + (int)random_below(&random, 24),
                 1 + (int)random_below(&random, round % 7 ? 12 : 300),
                 1 + (int)random_below(&random, 200), wide ? "f64" : "f32",
                 layouts[random_below(&random, 5)], layouts[random_below(&random, 5)]);
        problem built;
        operands all;
        failure why;
        dataset data = {.kind = (data_kind)(round % 3), .seed = round, .effort = 0};
        double worst = 0;
        lay_out(text, &data, &built, &all);

        multiply(&all, 0, 0);
        assert_true(operands_judge(&all, 0, &data, NULL, &worst, &why));
        assert_true(worst < 0.5);
        multiply(&all, random_below(&random, 2 * built.m * built.n), wide ? 1e-12 : 1e-4);
        assert_false(operands_judge(&all, 0, &data, NULL, &worst, &why));
        operands_free(&all);
        problem_free(&built);
    }
}

/* Whether two of A's columns are the same, so that a kernel could read one for the other. */
static bool has_equal_columns(const operands *all, size_t first, size_t second)
{
    const problem *of = all->problem;
    const float *a = all->stored[0].data;
    for (size_t i = 0; i < of->m; i++)
        if (a[i * of->k + first] != a[i * of->k + second])
            return false;
    return true;
}

static void no_two_columns_stand_in_for_each_other(void **state)
{
    (void)state;
    for (data_kind kind = DATA_EXACT; kind <= DATA_PLAIN; kind++) {
        problem built;
        operands all;
        lay_out("matmul 16x64x1500", &(dataset){.kind = kind, .seed = 3}, &built, &all);
        for (size_t first = 0; first < built.k; first++)
            for (size_t second = 0; second < first; second++)
                assert_false(has_equal_columns(&all, first, second));
        operands_free(&all);
        problem_free(&built);
    }
}

static void an_output_of_zeros_has_a_digest(void **state)
{
    problem built;
    operands all;
    failure why;
    (void)state;
    assert_true(problem_parse("matmul 64", &built, &why));
    assert_true(operands_place(&all, &built, FOR_TIMING, 1, 0, &why));
    operands_zero_outputs(&all);
    assert_int_not_equal(operands_output_digest(&all, 0), 0);
    operands_free(&all);
    problem_free(&built);
}

static void every_edge_case_is_a_problem_whose_text_reads_back(void **state)
{
    (void)state;
    for (size_t i = 0; op_at(i); i++) {
        text_list cases = {0};
        op_at(i)->edge_cases(&cases);
        assert_true(cases.count > 0);
        for (size_t j = 0; j < cases.count; j++) {
            char *text = text_format("%s %s", op_at(i)->name, cases.items[j]);
            problem first, second;
            failure why;
            if (!problem_parse(text, &first, &why))
                print_error("%s: %s\n", text, why.text);
            assert_non_null(first.text);
            assert_true(problem_parse(first.text, &second, &why));
            assert_string_equal(first.text, second.text);
            problem_free(&second);
            problem_free(&first);
            free(text);
        }
        text_list_free(&cases);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_half_survives_a_round_trip),
        cmocka_unit_test(rounding_goes_to_even_and_integers_saturate),
        cmocka_unit_test(an_element_passes_only_within_its_bound),
        cmocka_unit_test(the_short_cut_agrees_with_the_definition),
        cmocka_unit_test(no_two_columns_stand_in_for_each_other),
        cmocka_unit_test(an_output_of_zeros_has_a_digest),
        cmocka_unit_test(every_edge_case_is_a_problem_whose_text_reads_back),
    };
    return cmocka_run_group_tests_name("judge", tests, NULL, NULL);
}
