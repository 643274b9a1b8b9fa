/* libFuzzer's way into each parser written here. The environment's PARSER names one. */
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/base/memory.h"
#include "harness/problem/model.h"
#include "harness/problem/npy.h"
#include "harness/problem/selection.h"
#include "harness/problem/spelling.h"
#include "harness/problem/suite.h"
#include "harness/report/output.h"
#include "harness/report/read.h"

/* Whatever is accepted must have a text that reads back as itself. */
static void select_with(const char *key, const char *value)
{
    for (size_t i = 0; op_at(i); i++) {
        settings options = {0};
        problem_list list = {0};
        problem again;
        failure why;
        settings_add(&options, key, value);
        if (selection_expand(op_at(i), &options, INFINITY, &list, &why)) {
            if (!problem_parse(list.items[0].text, &again, &why) ||
                strcmp(again.text, list.items[0].text) != 0)
                abort();
            problem_free(&again);
        }
        problem_list_free(&list);
        settings_free(&options);
    }
}

static void fuzz_sizes(const char *text, const char *path)
{
    (void)path;
    select_with("size", text);
    select_with("problem", text);
}

static void fuzz_shapes(const char *text, const char *path)
{
    /* So that an include can reach no real file. */
    const char *include = strchr(text, '=');
    if (!include || !strpbrk(include, "/0123456789"))
        select_with("shapes", path);
}

static void fuzz_gguf(const char *text, const char *path)
{
    (void)text;
    model opened;
    failure why;
    if (model_from_file(&opened, path, NULL, &why))
        select_with("shapes", path);
    model_free(&opened);
}

static void fuzz_npy(const char *text, const char *path)
{
    (void)text;
    tb_tensor tensor;
    failure why;
    if (!npy_describe(path, &tensor, &why))
        return;
    tensor.data = allocate(tb_elements(&tensor), tb_size_of(tensor.dtype));
    npy_load(path, &tensor, &why);
    free(tensor.data);
}

static void fuzz_suites(const char *text, const char *path)
{
    (void)path;
    suite parsed;
    failure why;
    if (suite_parse(text, &parsed, &why))
        suite_free(&parsed);
}

static void fuzz_reports(const char *text, const char *path)
{
    (void)path;
    report_list list = {0};
    failure why;
    FILE *nowhere = allocated(fopen("/dev/null", "w"));
    if (reports_parse(&list, text, &why))
        for (output_format format = FORMAT_TABLE; format <= FORMAT_HTML; format++)
            output_write(nowhere, format,
                         &(output_content){.reports = list.items, .count = list.count});
    fclose(nowhere);
    reports_free(&list);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"sizes", "shapes", "gguf", "npy", "suites", "reports"};
    static void (*const parsers[])(const char *, const char *) = {
        fuzz_sizes, fuzz_shapes, fuzz_gguf, fuzz_npy, fuzz_suites, fuzz_reports};
    const char *name = getenv("PARSER");
    size_t index;
    failure why;
    int file = memfd_create("input", 0);
    if (!name || !text_choose("parser", name, names, COUNT_OF(names), &index, &why) ||
        write(file, data, size) != (ssize_t)size)
        abort();

    char *text = allocated(strndup((const char *)data, size));
    char *path = text_format("/proc/self/fd/%d", file);
    parsers[index](text, path);
    free(path);
    free(text);
    close(file);
    return 0;
}
