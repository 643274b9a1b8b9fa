/* Fitting edge cases to the sizes that a kernel takes. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include "harness/base/random.h"
#include "harness/diagnose/fitting.h"
#include "harness/problem/spelling.h"

#undef fail /* cmocka has its own */
#include <cmocka.h>

typedef struct {
    size_t m, n, k;
} sizes;

static sizes sizes_of(const char *text)
{
    problem parsed;
    failure why;
    assert_true(problem_parse(text, &parsed, &why));
    sizes found = {parsed.m, parsed.n, parsed.k};
    problem_free(&parsed);
    return found;
}

static bool takes_multiples(void *context, const char *text)
{
    const sizes *grain = context;
    sizes of = sizes_of(text);
    return of.m % grain->m == 0 && of.n % grain->n == 0 && of.k % grain->k == 0;
}

static void each_length_is_rounded_up_no_further_than_it_must_be(void **state)
{
    generator random = random_stream(11, 0);
    (void)state;
    for (int round = 0; round < 100; round++) {
        sizes grain = {(size_t)1 << random_below(&random, 6), (size_t)1 << random_below(&random, 6),
                       (size_t)1 << random_below(&random, 6)};
        fitter fits = {0};
        free(fit_case(&fits, "dense 1x1x1 dtype=f32", takes_multiples, &grain));

        sizes given = {4 + random_below(&random, 99), 4 + random_below(&random, 99),
                       4 + random_below(&random, 99)};
        char *text = text_format("dense %zux%zux%zu dtype=f16 act=relu", given.m, given.n, given.k);
        char *fitted = fit_case(&fits, text, takes_multiples, &grain);
        assert_non_null(fitted);
        sizes got = sizes_of(fitted);
        assert_true(takes_multiples(&grain, fitted) &&
                    text_ends_with(fitted, "dtype=f16 act=relu"));
        assert_in_range(got.m, given.m, given.m + grain.m - 1);
        assert_in_range(got.n, given.n, given.n + grain.n - 1);
        assert_in_range(got.k, given.k, given.k + grain.k - 1);
        free(fitted);
        free(text);
        fitter_free(&fits);
    }
}

static bool takes_nothing(void *questions, const char *text)
{
    (void)text;
    ++*(int *)questions;
    return false;
}

static void a_hopeless_kind_of_case_is_asked_about_once(void **state)
{
    fitter fits = {0};
    int questions = 0;
    (void)state;
    assert_null(fit_case(&fits, "matmul 3x5x7 dtype=f32", takes_nothing, &questions));
    assert_true(questions > 0);
    questions = 0;
    assert_null(fit_case(&fits, "matmul 9x9x9 dtype=f32", takes_nothing, &questions));
    assert_int_equal(questions, 0);
    fitter_free(&fits);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_length_is_rounded_up_no_further_than_it_must_be),
        cmocka_unit_test(a_hopeless_kind_of_case_is_asked_about_once),
    };
    return cmocka_run_group_tests_name("fitting", tests, NULL, NULL);
}
