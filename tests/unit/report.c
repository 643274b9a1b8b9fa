/* Reports through the writers and the reader, whole and damaged. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#undef fail /* cmocka's */

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/base/random.h"
#include "harness/report/chart/kinds.h"
#include "harness/report/compare/compare.h"
#include "harness/report/figures.h"
#include "harness/report/output.h"
#include "harness/report/read.h"

static char *written(const report_list *reports, output_format format, const char *chart_name)
{
    char *text;
    size_t length;
    FILE *stream = allocated(open_memstream(&text, &length));
    output_write(
        stream, format,
        &(output_content){.reports = reports->items, .count = reports->count, .chart = chart_name});
    fclose(stream);
    return text;
}

static double any_number(generator *random)
{
    static const double edges[] = {0, 1, NAN, 5e-324, 1.7976931348623157e308, 0.1, 64, 1e29, 1e-29};
    if (random_below(random, 4) == 0)
        return edges[random_below(random, COUNT_OF(edges))];
    return (double)random_below(random, 1ULL << 53) / 7e14;
}

static void fill(const field *fields, void *record, generator *random)
{
    static const char *const texts[] = {"a", "b 1", "", "<i>\"\x1b[2J\n", "日本語", "=1,|", "1/2"};
    for (const field *each = fields; each->name; each++) {
        void *value = field_in(each, record);
        if (each->kind == FIELD_TEXT)
            *(char **)value = text_copy(texts[random_below(random, COUNT_OF(texts))]);
        else if (each->kind == FIELD_NUMBER)
            *(double *)value = any_number(random);
        else if (each->kind == FIELD_WHOLE)
            *(int *)value = (int)random_below(random, 3);
        else if (each->kind == FIELD_STATUS && random_below(random, 4) == 0)
            *(result_status *)value = (result_status)random_below(random, STATUS_UNAVAILABLE + 1);
    }
}

static report_list any_reports(generator *random)
{
    report_list list = {.count = 1 + random_below(random, 3)};
    list.items = allocate(list.count, sizeof *list.items);
    for (report *self = list.items; self < list.items + list.count; self++) {
        fill(run_fields, self, random);
        fill(machine_fields, self, random);
        fill(ceiling_fields, report_add_ceiling(self), random);
        fill(device_fields, report_add_device(self), random);
        for (size_t left = random_below(random, 24); left > 0; left--) {
            result *added = report_add_result(self);
            fill(result_fields, added, random);
            added->samples = allocate(added->sample_count = 1, sizeof *added->samples);
            added->samples[0] = fmax(any_number(random), 0);
        }
    }
    return list;
}

static void every_double_survives_the_round_trip(void **state)
{
    (void)state;
    generator random = random_stream(1, 0);
    for (int trial = 0; trial < 40; trial++) {
        report_list before = any_reports(&random), after = {0};
        char *text = written(&before, FORMAT_JSON, NULL);
        failure why;
        assert_true(reports_parse(&after, text, &why));
        assert_int_equal(after.count, before.count);
        assert_int_equal(after.items->result_count, before.items->result_count);
        for (size_t i = 0; i < after.items->result_count; i++) {
            const result *a = &before.items->results[i], *b = &after.items->results[i];
            assert_true(a->samples[0] == b->samples[0]);
            assert_true(a->gflops == b->gflops || (isnan(a->gflops) && isnan(b->gflops)));
        }
        char *again = written(&after, FORMAT_JSON, NULL);
        assert_string_equal(again, text);
        free(again);
        free(text);
        reports_free(&before);
        reports_free(&after);
    }
}

static void assert_harmless(char *text, output_format format)
{
    assert_null(strchr(text, '\x1b'));
    if (format == FORMAT_MARKDOWN || format == FORMAT_SVG || format == FORMAT_HTML)
        assert_null(strstr(text, "<i>"));
    if (format == FORMAT_SVG)
        assert_true(!strstr(text, "nan") && !strstr(text, "inf"));
    free(text);
}

static void any_report_is_written_harmlessly(void **state)
{
    (void)state;
    generator random = random_stream(2, 0);
    for (int trial = 0; trial < 60; trial++) {
        report_list reports = any_reports(&random);
        for (output_format format = FORMAT_TABLE; format <= FORMAT_HTML; format++)
            assert_harmless(written(&reports, format, NULL), format);
        for (const chart_kind *kind = chart_kinds; kind->name; kind++)
            assert_harmless(written(&reports, FORMAT_SVG, kind->name), FORMAT_SVG);

        comparison compared =
            comparison_of(reports.items, reports.count, (comparison_settings){0.05, trial % 2});
        for (output_format format = FORMAT_TABLE; format <= FORMAT_MARKDOWN; format++) {
            char *text;
            size_t length;
            FILE *stream = allocated(open_memstream(&text, &length));
            comparison_write(stream, format, &compared, (terminal){0});
            fclose(stream);
            assert_harmless(text, format);
        }
        comparison_free(&compared);
        reports_free(&reports);
    }
}

static void a_damaged_report_opens_or_says_why_not(void **state)
{
    (void)state;
    generator random = random_stream(3, 0);
    for (int trial = 0; trial < 200; trial++) {
        report_list whole = any_reports(&random), damaged = {0}, cut = {0};
        char *text = written(&whole, FORMAT_JSON, NULL);
        size_t place = 1 + random_below(&random, strlen(text) - 3);
        char kept = text[place];
        failure why = {""};
        text[place] = "0-e\"[]{},:nx\\\xff"[random_below(&random, 14)];
        if (reports_parse(&damaged, text, &why))
            assert_harmless(written(&damaged, FORMAT_HTML, NULL), FORMAT_HTML);
        else
            assert_true(*why.text);

        text[place] = kept;
        text[place + 1] = '\0';
        assert_false(reports_parse(&cut, text, &why));
        assert_non_null(strstr(why.text, "truncated"));
        free(text);
        reports_free(&whole);
        reports_free(&damaged);
    }
}

static void json_errors_name_the_line_and_the_text_there(void **state)
{
    (void)state;
    static char deep[2000];
    memset(deep, '[', sizeof deep - 1);
    const char *const cases[][2] = {
        {" \n", "the file is empty"},
        {"{\"a\": [1,\n]}", "line 2: not valid JSON near ']}'; "},
        {"{\n// why\n}", "no comments"},
        {"{\"a\": \"//\",\n\"b\": [1", "line 2: the JSON is truncated"},
        {"{\"a\": 1\n\"b\": 2}", "line 2: not valid JSON near '\"b\": 2}'"},
        {"{'a': 1}", "straight double quotes"},
        {"{}\n{}", "line 2: not valid JSON near '{}'"},
        {"[1,\nNaN]", "line 2: not valid JSON near 'NaN]'"},
        {deep, "line 1: "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cJSON *root;
        failure why;
        assert_false(json_parse(cases[i][0], &root, &why));
        assert_non_null(strstr(why.text, cases[i][1]));
    }
}

static void figures_round_before_they_choose_a_unit(void **state)
{
    (void)state;
    assert_string_equal(figure_of_seconds(0.00099996).text, "1.00 ms");
    assert_string_equal(figure_of_seconds(4.2e-8).text, "42.0 ns");
    assert_string_equal(figure_of_seconds(1234).text, "1234 s");
    assert_string_equal(figure_of_number(99.96).text, "100");
    assert_string_equal(figure_of_ratio(1.0312).text, "1.031x");
    assert_string_equal(figure_of_share(0.045).text, "4.5%");
    assert_string_equal(figure_of_number(NAN).text, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_double_survives_the_round_trip),
        cmocka_unit_test(any_report_is_written_harmlessly),
        cmocka_unit_test(a_damaged_report_opens_or_says_why_not),
        cmocka_unit_test(json_errors_name_the_line_and_the_text_there),
        cmocka_unit_test(figures_round_before_they_choose_a_unit),
    };
    return cmocka_run_group_tests_name("report", tests, NULL, NULL);
}
