#include "harness/definition/glue.h"

#include <stddef.h>
#include <stdlib.h>

#define FIGURE(member) (offsetof(figures, member) / sizeof(double))
#define FIGURE_OF(index, member)                                                                   \
    (FIGURE(of) +                                                                                  \
     ((index) * sizeof(struct parameter_figures) + offsetof(struct parameter_figures, member)) /   \
         sizeof(double))

/* Any integer is passed as a long, whose low bits serve a kernel that declares a narrower one. */
static const char type_macros[] =
    "#define TB_PASSED(type) __typeof__(_Generic(*(type *)0, float: 0.f, double: 0., default: "
    "0L))\n"
    "#define TB_LETTER(type) _Generic(*(type *)0, float: 'f', double: 'f', _Bool: 'b', "
    "char: (char)-1 < 0 ? 'i' : 'u', signed char: 'i', short: 'i', int: 'i', long: 'i', "
    "long long: 'i', unsigned char: 'u', unsigned short: 'u', unsigned: 'u', unsigned long: 'u', "
    "unsigned long long: 'u', default: 0)\n";

static size_t count_with_result(const signature *of)
{
    return of->count + (of->returns != NULL);
}

static const char *name_at(const signature *of, size_t index)
{
    return index < of->count ? of->parameters[index].name : "the result";
}

static bool is_array(const signature *of, size_t index)
{
    return index == of->count || of->parameters[index].bounds.count > 0;
}

/* The compiler's errors then start with these words, in place of a file's name. */
static void blame(char **code, const char *what, const char *name)
{
    text_append(code, "\n#line 1 \"%s%s\"\n", what, name);
}

static void add_types(char **code, const signature *of)
{
    for (size_t i = 0; i < count_with_result(of); i++)
        text_append(code, "typedef %s tb_type%zu;\n",
                    i < of->count ? of->parameters[i].type : of->returns, i);
}

static void add_call(char **code, const signature *of, const char *callee)
{
    if (of->returns)
        text_append(code, "*(tb_type%zu *)tb_arrays[%zu] = ", of->count, of->count);
    text_append(code, "%s(", callee);
    for (size_t i = 0; i < of->count; i++)
        text_append(code, "%s%s[%zu]", i ? ", " : "", is_array(of, i) ? "tb_arrays" : "tb_values",
                    i);
    text_append(code, ");\n");
}

/* The extern declaration forces an inline function to be emitted. __typeof__(0.) stands for
 * `double`, which precision_rewrite would change. */
static void add_run(char **code, const signature *of)
{
    text_append(code,
                "extern __typeof__(%s) %s;\n"
                "void tb_run(const __typeof__(0.) *tb_values, void *const *tb_arrays) {\n",
                of->name, of->name);
    add_call(code, of, of->name);
    text_append(code, "}\nconst unsigned tb_element_bytes[] = {");
    for (size_t i = 0; i < count_with_result(of); i++)
        text_append(code, "sizeof(tb_type%zu), ", i);
    text_append(code, "0};\n");
}

char *glue_for_running(const signature *of)
{
    char *code = text_copy("\n");
    add_types(&code, of);
    add_run(&code, of);
    return code;
}

static void add_invoke(char **code, const signature *of)
{
    text_append(code, "typedef %s tb_form(", of->returns ? of->returns : "void");
    for (size_t i = 0; i < of->count; i++)
        text_append(code, is_array(of, i) ? "%svoid *" : "%sTB_PASSED(tb_type%zu)", i ? ", " : "",
                    i);
    text_append(code, ");\nvoid tb_invoke(tb_form *tb_kernel, const double *tb_values, "
                      "void *const *tb_arrays) {\n");
    add_call(code, of, "tb_kernel");
    text_append(code, "}\nvoid (*const tb_definition)(void) = (void (*)(void))%s;\n", of->name);
}

static void add_range(char **code, size_t index, const char *name, const settings *keys)
{
    char *key = text_format("range.%s", name);
    const char *range = settings_get(keys, key), *dots = range ? strstr(range, "..") : NULL;
    if (dots) {
        blame(code, "", key);
        text_append(code, "tb_found[%zu] = (%.*s); tb_found[%zu] = (%s);\n", FIGURE_OF(index, low),
                    (int)(dots - range), range, FIGURE_OF(index, high), dots + 2);
    }
    free(key);
}

static void add_key(char **code, size_t figure, const char *key, const char *cast, const char *text)
{
    blame(code, key, "=");
    text_append(code, "tb_found[%zu] = %s(%s);\n", figure, cast, text);
}

/* The sizes are longs here, so that a bound can be negative and a count of flops does not wrap. */
static void add_evaluate(char **code, const signature *of, const settings *keys)
{
    text_append(code, "void tb_evaluate(const double *tb_values, double *tb_found) {\n");
    for (size_t i = 0; i < count_with_result(of); i++)
        text_append(
            code,
            "tb_found[%zu] = TB_LETTER(tb_type%zu); tb_found[%zu] = sizeof(tb_type%zu);\n"
            "tb_found[%zu] = __builtin_types_compatible_p(tb_type%zu *, const tb_type%zu *);\n",
            FIGURE_OF(i, letter), i, FIGURE_OF(i, bytes), i, FIGURE_OF(i, is_const), i, i);
    text_append(code, "if (!tb_values) return;\n");
    for (size_t i = 0; i < of->count; i++)
        if (!is_array(of, i))
            text_append(code, "const TB_PASSED(tb_type%zu) %s = tb_values[%zu];\n", i,
                        name_at(of, i), i);

    const char *requirement = settings_get(keys, "requires"), *flops = settings_get(keys, "flops");
    add_key(code, FIGURE(is_allowed), "requires", "!!", requirement ? requirement : "1");
    text_append(code, "if (!tb_found[%zu] && !tb_values[%zu]) return;\n", FIGURE(is_allowed),
                offsetof(argument_values, is_tentative) / sizeof(double));
    add_key(code, FIGURE(flops), "flops", "", flops ? flops : "__builtin_nan(\"\")");
    for (size_t i = 0; i < of->count; i++) {
        const text_list *bounds = &of->parameters[i].bounds;
        blame(code, "the bounds of ", name_at(of, i));
        for (size_t axis = 0; axis < bounds->count; axis++)
            text_append(code, "tb_found[%zu] = (long)(%s);\n", FIGURE_OF(i, length) + axis,
                        bounds->items[axis]);
        add_range(code, i, name_at(of, i), keys);
    }
    text_append(code, "}\n");
}

char *glue_in_full(const signature *of, const settings *keys)
{
    char *code = text_copy(type_macros);
    add_types(&code, of);
    for (size_t i = 0; i < count_with_result(of); i++) {
        blame(&code, "the type of ", name_at(of, i));
        text_append(&code, "_Static_assert(TB_LETTER(tb_type%zu), \"\");\n", i);
    }
    add_run(&code, of);
    add_invoke(&code, of);
    add_evaluate(&code, of, keys);
    return code;
}
