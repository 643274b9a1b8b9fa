#include "harness/load/expressions.h"

#include <complex.h>
#include <dlfcn.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/machine/signals.h"
#include "harness/problem/form.h"

static const char *const expression_keys[] = {"requires", "grid", "block", "call"};

bool expressions_are_among(const settings *keys)
{
    return keys_get(keys, "requires") || keys_get(keys, "grid") || keys_get(keys, "block");
}

/* The #line makes a compiler error start with the key, in place of a file's name. */
static void add_lengths(char **source, const settings *keys, const char *key)
{
    const char *lengths = keys_get(keys, key);
    text_append(source,
                "\n#line 1 \"%s\"\n{ const size_t tb_given[] = {%s, 1, 1}; "
                "_Static_assert(sizeof tb_given <= 5 * sizeof(size_t), \"at most three axes\"); "
                "__builtin_memcpy(tb_%s, tb_given, 3 * sizeof(size_t)); }",
                key, lengths ? lengths : "1", key);
}

/* The names of the op's sizes, and then of its short form's scalars. */
static text_list numbers_of(const op *kind, size_t *sizes)
{
    text_list names = *kind->size_names ? text_split(kind->size_names, " ") : (text_list){0};
    short_form all = kind->signature ? form_of(kind, TB_F32) : (short_form){0};
    *sizes = names.count;
    for (size_t i = 0; i < all.count; i++)
        if (all.parameters[i].kind == FORM_SCALAR)
            text_list_add(&names, all.parameters[i].name);
    return names;
}

/* So that one list can hold both numbers and operands, an operand is written as an imaginary
 * number: its index, counted from 1. */
static void add_arguments(char **source, const expression_texts *texts)
{
    short_form all = form_of(texts->op, TB_F32);
    for (const form_parameter *each = all.parameters; each < all.parameters + all.count; each++) {
        const char *name = form_name(texts->op, each->name, texts->is_column_major);
        if (each->kind == FORM_ARRAY || each->kind == FORM_RESULT)
            text_append(source, "\n#undef %s\nconst double _Complex %s = %zu.0i;", name, name,
                        each->operand + 1);
    }
    text_append(source,
                "\n#line 1 \"call\"\nconst double _Complex tb_given[] = {%s}; "
                "_Static_assert(sizeof tb_given <= %d * sizeof *tb_given, \"too many arguments\"); "
                "__builtin_memcpy(tb_arguments, tb_given, sizeof tb_given); return sizeof tb_given "
                "/ sizeof *tb_given;",
                texts->arguments, HOSTED_MOST_ARGUMENTS);
}

static char *source_of(const expression_texts *texts)
{
    const settings *keys = texts->keys;
    const char *requirement = keys_get(keys, "requires") ? keys_get(keys, "requires") : "1";
    size_t sizes;
    text_list names = numbers_of(texts->op, &sizes);
    char *source =
        text_format("#include <stdbool.h>\n%s"
                    "#define TB_SPELL(...) #__VA_ARGS__\n"
                    "#line 1 \"requires\"\n"
                    "const char tb_requirement[] = TB_SPELL(%s);\n"
                    "int tb_evaluate(const double *tb_numbers, size_t *tb_grid, size_t *tb_block, "
                    "double _Complex *tb_arguments) {\n",
                    texts->macros, requirement);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = form_name(texts->op, names.items[i], texts->is_column_major);
        text_append(&source, "#undef %s\nconst %s %s = tb_numbers[%zu];\n", name,
                    i < sizes ? "size_t" : "double", name, i);
    }
    text_append(&source, "#line 1 \"requires\"\nif (!(%s)) return -1;", requirement);
    add_lengths(&source, keys, "grid");
    add_lengths(&source, keys, "block");
    if (texts->arguments)
        add_arguments(&source, texts);
    text_append(&source, "return 0; }\n");
    text_list_free(&names);
    return source;
}

bool expressions_build(const compiler *cc, const expression_texts *texts, const char *object,
                       failure *why)
{
    const op *kind = texts->op;
    const settings *keys = texts->keys;
    char *source = source_of(texts);
    bool ok = compiler_build_text(cc, source, object, why);
    free(source);
    if (ok || signals_interrupted() || compiler_is_broken(cc, why))
        return ok;
    const failure said = *why;
    const char *error = strstr(said.text, "error: "), *key = NULL;
    for (size_t i = 0; i < COUNT_OF(expression_keys); i++) {
        const char *each = expression_keys[i];
        if (keys_get(keys, each) && (!key || strncmp(said.text, each, strlen(each)) == 0))
            key = each;
    }
    return fail(why, "%s: '%.200s' is no C expression over %s's sizes (%s): %.600s", key,
                keys_get(keys, key), kind->name, kind->size_names,
                error ? error + strlen("error: ") : said.text);
}

bool expressions_load(const char *object, expressions *self, failure *why)
{
    void *library = dlopen(object, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return fail(why, "requires=, grid= or block= does not load: %s", dlerror());
    void *address = dlsym(library, "tb_evaluate");
    memcpy(&self->evaluate, &address, sizeof address);
    self->requirement = dlsym(library, "tb_requirement");
    return true;
}

bool expressions_evaluate(const expressions *self, const problem *of, hosted_launch *launch,
                          failure *why)
{
    if (!self->evaluate)
        return true;
    size_t sizes;
    text_list names = numbers_of(of->op, &sizes);
    double *numbers = allocate(names.count, sizeof *numbers);
    double _Complex arguments[HOSTED_MOST_ARGUMENTS];
    for (size_t i = 0; i < names.count; i++)
        numbers[i] = problem_get(of, names.items[i]);
    int count = self->evaluate(numbers, launch->grid, launch->block, arguments);
    free(numbers);
    text_list_free(&names);
    for (int i = 0; i < count; i++) {
        double place = cimag(arguments[i]);
        if (place != 0 &&
            (creal(arguments[i]) != 0 || place < 1 || place > (double)of->operand_count))
            return fail(why,
                        "call= can pass an operand to OpenCL only by its name, with no arithmetic");
        launch->arguments[i] = (hosted_argument){(int)place - 1, creal(arguments[i])};
    }
    launch->argument_count = (size_t)count;
    return count >= 0 || fail(why, "requires %s", self->requirement);
}
