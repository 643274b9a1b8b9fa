#include "harness/load/expressions.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/machine/signals.h"
#include "harness/problem/form.h"

static const char *const expression_keys[] = {"requires", "grid", "block"};

bool expressions_are_among(const settings *keys)
{
    return keys_get(keys, "requires") || keys_get(keys, "grid") || keys_get(keys, "block");
}

/* An error then starts with the key, in place of a file's name. */
static void add_lengths(char **source, const settings *keys, const char *key)
{
    const char *lengths = keys_get(keys, key);
    text_append(source,
                "\n#line 1 \"%s\"\n{ const size_t tb_given[] = {%s, 1, 1}; "
                "_Static_assert(sizeof tb_given <= 5 * sizeof(size_t), \"at most three axes\"); "
                "__builtin_memcpy(tb_%s, tb_given, 3 * sizeof(size_t)); }",
                key, lengths ? lengths : "1", key);
}

static char *source_of(const op *kind, const settings *keys, const char *macros,
                       bool is_column_major)
{
    const char *requirement = keys_get(keys, "requires") ? keys_get(keys, "requires") : "1";
    text_list names = text_split(kind->size_names, " ");
    char *source = text_format(
        "#include <stdbool.h>\n%s"
        "#define TB_SPELL(...) #__VA_ARGS__\n"
        "#line 1 \"requires\"\n"
        "const char tb_requirement[] = TB_SPELL(%s);\n"
        "_Bool tb_evaluate(const size_t *tb_sizes, size_t *tb_grid, size_t *tb_block) {\n",
        macros, requirement);
    for (size_t i = 0; i < names.count && *names.items[i]; i++) {
        const char *name = form_name(kind, names.items[i], is_column_major);
        text_append(&source, "#undef %s\nconst size_t %s = tb_sizes[%zu];\n", name, name, i);
    }
    text_append(&source, "#line 1 \"requires\"\nif (!(%s)) return 0;", requirement);
    add_lengths(&source, keys, "grid");
    add_lengths(&source, keys, "block");
    text_append(&source, "return 1; }\n");
    text_list_free(&names);
    return source;
}

bool expressions_build(const compiler *cc, const op *kind, const settings *keys, const char *macros,
                       bool is_column_major, const char *object, failure *why)
{
    char *source = source_of(kind, keys, macros, is_column_major);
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

bool expressions_evaluate(const expressions *self, const problem *of, launch_shape *launch,
                          failure *why)
{
    if (!self->evaluate)
        return true;
    text_list names = text_split(of->op->size_names, " ");
    size_t *sizes = allocate(names.count, sizeof *sizes);
    for (size_t i = 0; i < names.count; i++)
        sizes[i] = (size_t)problem_get(of, names.items[i]);
    bool takes = self->evaluate(sizes, launch->grid, launch->block);
    free(sizes);
    text_list_free(&names);
    return takes || fail(why, "requires %s", self->requirement);
}
