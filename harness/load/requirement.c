#include "harness/load/requirement.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/machine/signals.h"

static char *source_of(const op *kind, const char *expression)
{
    text_list names = text_split(kind->size_names, " ");
    char *source = text_format("#include <stdbool.h>\n"
                               "#define SPELL(...) #__VA_ARGS__\n"
                               "const char tb_text[] = SPELL(%s);\n"
                               "bool tb_takes(const size_t *tb_sizes) {\n",
                               expression);
    for (size_t i = 0; i < names.count && *names.items[i]; i++)
        text_append(&source, "const size_t %s = tb_sizes[%zu];\n", names.items[i], i);
    text_append(&source, "return (%s); }\n", expression);
    text_list_free(&names);
    return source;
}

bool requirement_build(const compiler *cc, const op *kind, const char *expression,
                       const char *object, failure *why)
{
    char *source = source_of(kind, expression);
    bool ok = compiler_build_text(cc, source, object, why);
    free(source);
    if (ok || signals_interrupted() || compiler_is_broken(cc, why))
        return ok;
    const failure said = *why;
    const char *error = strstr(said.text, "error: ");
    return fail(why, "requires: '%.200s' is no C expression over %s's sizes (%s): %.600s",
                expression, kind->name, kind->size_names,
                error ? error + strlen("error: ") : said.text);
}

bool requirement_load(const char *object, requirement *self, failure *why)
{
    void *library = dlopen(object, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return fail(why, "requires= does not load: %s", dlerror());
    void *address = dlsym(library, "tb_takes");
    memcpy(&self->takes, &address, sizeof address);
    self->text = dlsym(library, "tb_text");
    return true;
}

bool requirement_takes(const requirement *self, const problem *of, failure *why)
{
    if (!self->takes)
        return true;
    text_list names = text_split(of->op->size_names, " ");
    size_t *sizes = allocate(names.count, sizeof *sizes);
    for (size_t i = 0; i < names.count; i++)
        sizes[i] = (size_t)problem_get(of, names.items[i]);
    bool takes = self->takes(sizes);
    free(sizes);
    text_list_free(&names);
    return takes || fail(why, "requires %s", self->text);
}
