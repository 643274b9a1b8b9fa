#include "harness/definition/objects.h"

#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <stdlib.h>

#include "harness/base/file.h"
#include "harness/definition/op_file.h"

static struct {
    glue_evaluate *evaluate;
    glue_invoke *invoke;
} written;

/* Code built with -ffast-math turns flushing on as it loads. */
static void *open_object(const char *folder, const char *name)
{
    char *path = text_format("%s/%s", folder, name);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    fesetenv(FE_DFL_ENV);
    free(path);
    return library;
}

static void bind_symbol(void *library, const char *name, void *pointer)
{
    void *address = dlsym(library, name);
    memcpy(pointer, &address, sizeof address);
}

definition_build objects_load_build(const char *folder, const char *object)
{
    definition_build build = {0};
    void *library = open_object(folder, object);
    if (library) {
        bind_symbol(library, "tb_run", &build.run);
        bind_symbol(library, "tb_element_bytes", &build.element_bytes);
    }
    return build;
}

static bool load_written(const char *folder, failure *why)
{
    if (written.evaluate)
        return true;
    void *library = open_object(folder, WRITTEN_OBJECT);
    if (!library) {
        const char *said = dlerror(), *cause = strstr(said, WRITTEN_OBJECT ": ");
        return fail(why, "the definition does not load: %s",
                    cause ? cause + strlen(WRITTEN_OBJECT ": ") : said);
    }
    bind_symbol(library, "tb_evaluate", &written.evaluate);
    bind_symbol(library, "tb_invoke", &written.invoke);
    return written.evaluate || fail(why, "--cflags hide the definition's symbols");
}

static bool evaluate(void *context, const argument_values *given, figures *found, failure *why)
{
    (void)context, (void)why;
    *found = (figures){0};
    written.evaluate(given ? given->of : NULL, found);
    return true;
}

bool objects_evaluate(const char *folder, const argument_values *given, figures *found,
                      failure *why)
{
    return load_written(folder, why) && evaluate(NULL, given, found, why);
}

static void write_outline(FILE *stream, const void *content)
{
    fwrite(content, sizeof(outline), 1, stream);
}

bool objects_save_outline(const char *folder, const outline *described, failure *why)
{
    char *path = text_format("%s/%s", folder, OUTLINE_FILE);
    bool ok = file_replace(path, write_outline, described, why);
    free(path);
    return ok;
}

bool objects_register_op(const char *folder, failure *why)
{
    char *path = text_format("%s/%s", folder, OUTLINE_FILE);
    FILE *file = fopen(path, "rbe");
    outline described;
    bool ok = (file && fread(&described, sizeof described, 1, file) == 1) ||
              fail(why, "cannot read %s: %s", path, strerror(errno));
    if (file)
        fclose(file);
    free(path);
    return ok && load_written(folder, why) &&
           op_file_register(&described, (evaluator){evaluate, NULL}, written.invoke, why);
}
