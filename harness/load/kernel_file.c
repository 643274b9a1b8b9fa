#include "harness/load/kernel_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/load/adapter.h"
#include "harness/load/expressions.h"
#include "harness/machine/signals.h"

static bool is_in(const kernel_file *self, language_id id)
{
    return self->source->language->id == id;
}

/* A path for a build product. It keeps the kernel's name, since that is what a profiler shows. */
static char *place_for(const kernel_file *self, const char *suffix)
{
    char *stem = file_stem(self->source->path),
         *path = text_format("%s/%s%s", self->folder, stem, suffix);
    free(stem);
    return path;
}

static adaptation adaptation_of(const kernel_file *self)
{
    return (adaptation){self->op, &self->keys, self->habits};
}

/* ---- Its keys ---- */

static bool check_keys(const kernel_file *self, failure *why)
{
    const op *kind = self->op;
    bool on_device = self->source->language->device_api;
    if (self->habits.is_column_major && !kind->column_major_swaps)
        return fail(why, "order=column is not for %s; use call=, or the full form", kind->name);
    if (kind->file && keys_get(&self->keys, "dtype"))
        return fail(why, "dtype=: the definition sets the types");
    if (on_device && !keys_get(&self->keys, "grid"))
        return fail(why, "say how to launch it, as in grid=\"(n+15)/16,(m+15)/16\" block=16,16");
    return true;
}

static bool compiles_in(const kernel_file *self, tb_dtype dtype)
{
    adaptation trial = adaptation_of(self);
    trial.habits.dtype = dtype;
    char *adapter = adapter_in_c(&trial, is_in(self, LANGUAGE_CXX), false);
    char *strict = text_replace(adapter, "ignored \"-Wincompatible", "error \"-Wincompatible");
    bool compiles = compiler_accepts(&self->compiler, self->source->path, strict);
    free(strict);
    free(adapter);
    return compiles;
}

/* A short form's parameters do not show its quantised type, so without dtype= it gets the type that
 * the command asks for. */
static void adopt_asked_blocks(kernel_file *self, const char *asked)
{
    failure told_elsewhere;
    if (!keys_get(&self->keys, "dtype"))
        dtype_parse(asked ? asked : self->op->preset_dtype, &self->habits.dtype, &told_elsewhere);
}

/* --dtype chooses the problem's type. A C or C++ kernel gets that type too if it compiles with it
 * and not with f32; any other kernel does if it has function= or call=. */
static void adopt_asked_dtype(kernel_file *self, const char *asked)
{
    tb_dtype dtype;
    failure told_elsewhere;
    if (!asked || keys_get(&self->keys, "dtype") || self->op->file || !self->op->signature ||
        !dtype_parse(asked, &dtype, &told_elsewhere) || dtype == TB_F32)
        return;
    bool has_types = is_in(self, LANGUAGE_C) || is_in(self, LANGUAGE_CXX);
    if (has_types ? compiles_in(self, dtype) && !compiles_in(self, TB_F32)
                  : keys_get(&self->keys, "function") || keys_get(&self->keys, "call"))
        self->habits.dtype = dtype;
}

/* ---- Its object ---- */

/* Copies the object, in case it is rebuilt during the run. If it is not, a failed copy is
 * harmless. */
static void watch_object(kernel_file *self)
{
    self->object = allocated(realpath(self->source->path, NULL));
    self->is_watched = stat(self->object, &self->original) == 0;
    if (!self->folder)
        return;
    char *copy = place_for(self, ".so");
    int from = open(self->object, O_RDONLY | O_CLOEXEC),
        to = open(copy, O_WRONLY | O_CREAT | O_CLOEXEC, 0700);
    ssize_t sent;
    while ((sent = sendfile(to, from, NULL, 1 << 30)) > 0)
        continue;
    close(from);
    close(to);
    if (sent == 0)
        self->snapshot = text_copy(copy);
    else
        unlink(copy);
    free(copy);
}

static bool write_adapter(const kernel_file *self, const char *suffix, char *text, text_list *files,
                          failure *why)
{
    text_list_take(files, text_format("%s/adapter%s", self->folder, suffix));
    bool ok = file_replace_text(files->items[files->count - 1], text, why);
    free(text);
    return ok;
}

static bool binds_to_c(const char *fortran)
{
    text_list lines = text_split(fortran, "\n");
    bool binds = false;
    for (size_t i = 0; !binds && i < lines.count; i++) {
        *strchrnul(lines.items[i], '!') = '\0';
        char *squeezed = text_replace(lines.items[i], " ", "");
        binds = strcasestr(squeezed, "bind(c)") || strcasestr(squeezed, "bind(c,");
        free(squeezed);
    }
    text_list_free(&lines);
    return binds;
}

/* Adds the kernel's file to those to compile, with an adapter if it needs one. */
static bool add_own_files(kernel_file *self, bool has_full_form, text_list *files, failure *why)
{
    const char *path = self->source->path;
    const adaptation wanted = adaptation_of(self);
    bool has_call = keys_get(&self->keys, "call"), is_cxx = is_in(self, LANGUAGE_CXX);
    char *fortran = NULL, *whole = allocated(realpath(path, NULL));
    bool ok =
        !is_in(self, LANGUAGE_FORTRAN) || file_read_text(path, MOST_SOURCE_BYTES, &fortran, why);
    bool speaks_fortran = fortran && (has_call || !binds_to_c(fortran));
    bool is_adapted =
        self->op->signature && !self->is_packed &&
        (has_call || self->habits.is_column_major || speaks_fortran || (is_cxx && !has_full_form));
    bool is_included = is_adapted && (is_cxx || is_in(self, LANGUAGE_C));
    if (!is_included && !is_in(self, LANGUAGE_OBJECT))
        text_list_add(files, path);
    if (ok && is_adapted) {
        char *adapter = speaks_fortran ? adapter_in_fortran(&wanted, fortran)
                                       : adapter_in_c(&wanted, is_cxx, !is_included);
        char *text =
            is_included ? text_format("#include \"%s\"\n%s", whole, adapter) : text_copy(adapter);
        ok = write_adapter(self,
                           speaks_fortran ? ".f90"
                           : is_cxx       ? ".cpp"
                                          : ".c",
                           text, files, why);
        free(adapter);
        free(self->function);
        self->function = text_copy(ADAPTER_FUNCTION);
    }
    if (is_in(self, LANGUAGE_OBJECT))
        text_list_add(files, whole);
    else if (!is_in(self, LANGUAGE_ASSEMBLY))
        self->unit = text_copy(is_included ? files->items[files->count - 1] : path);
    free(whole);
    free(fortran);
    return ok;
}

static const char *hint_for(const kernel_file *self, const char *error)
{
    if (strstr(error, "call=:") && (strstr(error, "incompatible") || strstr(error, "convert")))
        return "; its pointers are to f32 unless dtype= says otherwise";
    return strstr(error, "the short form:") && !keys_get(&self->keys, "call")
               ? "; function= names another function, and call= calls it in any way"
               : "";
}

/* Fortran's modules must come before the code that uses them, and libraries after it. */
static void add_companions(const kernel_source *source, bool in_fortran, text_list *files)
{
    for (size_t i = 0; i < source->with.count; i++)
        if ((language_of(source->with.items[i]) == language_for(LANGUAGE_FORTRAN)) == in_fortran)
            text_list_add(files, source->with.items[i]);
}

/* Fails only through the machine's fault. */
static bool build_for_host(kernel_file *self, bool has_full_form, failure *why)
{
    const kernel_source *source = self->source;
    text_list files = {0};
    add_companions(source, true, &files);
    char *object = place_for(self, ".so");
    bool ok = add_own_files(self, has_full_form, &files, why);
    add_companions(source, false, &files);
    if (ok && compiler_build(&self->compiler, &files, object, &self->printed, why))
        self->object = text_copy(object);
    else if (ok && (signals_interrupted() || !compiler_is_broken(&self->compiler, why)))
        self->reason = text_format("does not compile: %s%s", why->text, hint_for(self, why->text));
    self->impl = text_copy(source->compiler.description);
    free(object);
    text_list_free(&files);
    return self->object || self->reason;
}

static bool append_file(char **text, const char *path, failure *why)
{
    char *content;
    if (!file_read_text(path, MOST_SOURCE_BYTES, &content, why))
        return false;
    text_append(text, "\n#line 1 \"%s\"\n%s\n", strpbrk(path, "\"\\\n") ? "kernel" : path, content);
    free(content);
    return true;
}

/* The device's own compiler builds it later, in a worker. The first line has that compiler's flags,
 * with tabs between them. */
static bool compose_for_device(kernel_file *self, failure *why)
{
    const kernel_source *source = self->source;
    if (!self->op->signature) {
        self->reason =
            text_format("%s has no short form, which a device's kernel needs", self->op->name);
        return true;
    }
    char *body = NULL, *text = text_copy("//");
    bool ok = true;
    for (size_t i = 0; i < self->defines.count; i++) /* as flags they would reach its own headers */
        text_append(&body, "#define %s %s\n", self->defines.items[i].key,
                    self->defines.items[i].values.items[0]);
    for (size_t i = 0; ok && i <= source->with.count; i++)
        ok = append_file(&body, i < source->with.count ? source->with.items[i] : source->path, why);
    for (size_t i = 0; i < source->device_flags.count; i++)
        text_append(&text, "\t%s", source->device_flags.items[i]);
    if (ok) {
        const adaptation wanted = adaptation_of(self);
        char *adapted =
            is_in(self, LANGUAGE_CUDA) ? adapter_in_cuda(&wanted, body) : adapter_in_opencl(body);
        text_append(&text, "\n%s", adapted);
        const char *flags = keys_get(&self->keys, "flags");
        self->impl =
            text_format("%s%s%s", source->language->name, flags ? " " : "", flags ? flags : "");
        self->object = place_for(self, is_in(self, LANGUAGE_CUDA) ? ".cu" : ".cl");
        ok = file_replace_text(self->object, text, why);
        free(adapted);
    }
    free(text);
    free(body);
    return ok;
}

static bool build_expressions(kernel_file *self, const char *surveyed, const compiler *cc,
                              failure *why)
{
    char *arguments = NULL;
    bool ok = true;
    if (self->source->language->device_api) {
        const adaptation wanted = adaptation_of(self);
        free(self->function);
        self->function = NULL;
        ok = adapter_device_call(&wanted, is_in(self, LANGUAGE_CUDA), &self->function, &arguments,
                                 why);
    }
    char *macros = text_copy(surveyed); /* empty if the preprocessor has failed */
    for (size_t i = 0; !*surveyed && i < self->defines.count; i++)
        text_append(&macros, "#define %s %s\n", self->defines.items[i].key,
                    self->defines.items[i].values.items[0]);
    compiler own = *cc;
    own.folder = self->folder;
    expression_texts texts = {self->op, &self->keys, macros, arguments,
                              self->habits.is_column_major};
    self->expressions = text_format("%s/.expressions.so", self->folder);
    ok = ok && expressions_build(&own, &texts, self->expressions, why);
    free(macros);
    free(arguments);
    return ok;
}

static bool build(kernel_file *self, const source_survey *survey, const compiler *cc,
                  const char *asked, failure *why)
{
    const kernel_source *source = self->source;
    settings_override(&self->keys, &survey->keys);
    if (!keys_read(&self->keys, &self->habits, why) || !check_keys(self, why))
        return false;
    self->is_packed = source->packed;
    self->function = text_copy(source->packed ? source->packed : keys_get(&self->keys, "function"));
    if (!survey->has_full_form && !self->is_packed)
        (op_is_quantised(self->op) ? adopt_asked_blocks : adopt_asked_dtype)(self, asked);

    bool is_ready = is_in(self, LANGUAGE_OBJECT) && !keys_get(&self->keys, "call") &&
                    !self->habits.is_column_major;
    if (is_ready)
        watch_object(self);
    else if (!(source->language->device_api ? compose_for_device(self, why)
                                            : build_for_host(self, survey->has_full_form, why)))
        return false;
    return !self->object || !expressions_are_among(&self->keys) ||
           build_expressions(self, survey->macros, cc, why);
}

/* One submission must not end the grading of the others. */
static void give_up(kernel_file *self, const failure *why)
{
    if (!self->source->is_submission) {
        failure_set(&self->fault, "--kernel %.200s: %.800s", self->source->path, why->text);
        return;
    }
    free(self->object);
    self->object = NULL;
    self->is_watched = false;
    self->reason = text_copy(why->text);
}

void kernel_file_build(kernel_file *self, const compiler *cc, const char *asked)
{
    const kernel_source *source = self->source;
    self->is_built = true;
    self->define_flags = kernel_file_define_flags(&self->defines);
    self->compiler = source->compiler;
    self->compiler.folder = self->folder;
    if (self->compile_seconds > 0)
        self->compiler.seconds = self->compile_seconds;
    self->compiler.more_flags = &self->define_flags;

    source_survey own = {0};
    bool may_differ = self->defines.count > 0 || source->survey.has_pragmas ||
                      expressions_are_among(&source->survey.keys);
    failure why;
    if (signals_interrupted() || source->flaw)
        self->reason = text_copy(source->flaw ? source->flaw : "interrupted");
    else if ((may_differ && !kernel_source_survey(source, &self->compiler, &own, &why)) ||
             !build(self, may_differ ? &own : &source->survey, cc, asked, &why))
        give_up(self, &why);
    source_survey_free(&own);
}

text_list kernel_file_define_flags(const settings *defines)
{
    text_list flags = {0};
    for (size_t i = 0; i < defines->count; i++)
        text_list_take(&flags, text_format("-D%s=%s", defines->items[i].key,
                                           defines->items[i].values.items[0]));
    return flags;
}

bool kernel_file_is_plain_c(const kernel_file *self)
{
    return self->source && is_in(self, LANGUAGE_C) && !self->function &&
           self->habits.dtype == TB_F32;
}

void kernel_file_free(kernel_file *self)
{
    char *texts[] = {self->folder, self->object,  self->unit,   self->function, self->expressions,
                     self->impl,   self->printed, self->reason, self->snapshot};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    settings_free(&self->defines);
    settings_free(&self->keys);
    text_list_free(&self->define_flags);
}
