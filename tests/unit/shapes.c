/* Lengths and tables of shapes, written at random in the ways that people write them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/base/random.h"
#include "harness/problem/length.h"
#include "harness/problem/shape_table.h"

#undef fail /* cmocka has its own */
#include <cmocka.h>

#define ANY_OF(random, ...)                                                                        \
    ((const char *[]){__VA_ARGS__})[random_below(random, COUNT_OF(((const char *[]){__VA_ARGS__})))]

/* Of a length from 1001 to 999,999 that is no multiple of 1000. */
static char *spelled(generator *random, unsigned length)
{
    const char *mark = ANY_OF(random, ",", ".", "_", "'", " ", "\u00a0");
    switch (random_below(random, 5)) {
    case 0: return text_format("%u%s%03u", length / 1000, mark, length % 1000);
    case 1: return text_format("%.5E", (double)length);
    case 2: return text_format("%.10f%s", length / 1024.0, ANY_OF(random, "k", "K", " Ki"));
    case 3: return text_format("%u%s", length, ANY_OF(random, ".0", ",00"));
    default: return text_format("%u", length);
    }
}

static unsigned any_length(generator *random)
{
    return (unsigned)(1000 * (1 + random_below(random, 999)) + 1 + random_below(random, 999));
}

static void every_spelling_of_a_length_reads_back(void **state)
{
    (void)state;
    generator random = random_stream(17, 0);
    for (int trial = 0; trial < 2000; trial++) {
        unsigned length = any_length(&random);
        char *text = spelled(&random, length);
        uint64_t read = 0;
        failure why;
        assert_true(length_parse(text, 1, &read, &why));
        assert_int_equal(read, length);
        free(text);
    }
}

static bool collect(void *context, const char *size, const char *name, failure *why)
{
    (void)why;
    text_append(context, "%s %s;", size, name);
    return true;
}

static void a_table_reads_the_same_in_any_order_and_dialect(void **state)
{
    (void)state;
    static const char *const titles[] = {"M", "n", "K", "Name"};
    generator random = random_stream(17, 1);
    for (int trial = 0; trial < 500; trial++) {
        const char *gap = ANY_OF(&random, ",", ";", "\t", ", "),
                   *end = ANY_OF(&random, "\n", "\r\n", "\r");
        size_t first = random_below(&random, 4), step = 1 + 2 * random_below(&random, 2);
        char *text = text_format("%s%s", ANY_OF(&random, "", "Shape", "2026 sizes, by layer"), end);
        char *expected = NULL, *got = NULL;
        for (size_t i = 0; i < 4; i++)
            text_append(&text, "%s%s", titles[(first + i * step) % 4], i < 3 ? gap : end);
        for (int row = 0; row < 3; row++) {
            unsigned m = any_length(&random), n = any_length(&random), k = any_length(&random);
            char *cells[] = {spelled(&random, m), spelled(&random, n), spelled(&random, k),
                             text_copy("a;\"\"b")};
            text_append(&expected, "%ux%ux%u a;\"b;", m, n, k);
            for (size_t i = 0; i < 4; i++)
                text_append(&text, "\"%s\"%s", cells[(first + i * step) % 4], i < 3 ? gap : end);
            text_append(&text, "%s%s", ANY_OF(&random, "", "# a remark"), end);
            for (size_t i = 0; i < 4; i++)
                free(cells[i]);
        }

        text_list warnings = {0};
        size_t count = 0;
        failure why;
        assert_true(shape_table_read(
            "table", text, &(size_receiver){"m n k", collect, &got, &warnings}, &count, &why));
        assert_string_equal(got, expected);
        assert_int_equal(warnings.count, 0);
        free(got);
        free(expected);
        free(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_of_a_length_reads_back),
        cmocka_unit_test(a_table_reads_the_same_in_any_order_and_dialect),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
