#include "harness/load/kernel_files.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/statvfs.h>

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/load/expressions.h"

enum { MOST_BUILDS_AT_ONCE = 16 };

/* ---- The temporary folder ---- */

static bool forbids_code(const char *path)
{
    struct statvfs mount;
    return statvfs(path, &mount) == 0 && mount.f_flag & ST_NOEXEC;
}

static bool make_folder(kernel_files *self, failure *why)
{
    const char *given = getenv("TMPDIR"), *base = given && *given ? given : P_tmpdir;
    if (self->folder)
        return true;
    if (forbids_code(base))
        return fail(why, "%s is mounted noexec, so no kernel can be built there; set TMPDIR", base);
    bool ok = temporary_make(&self->temporary, base, why);
    self->folder = self->temporary.path;
    return ok;
}

bool kernel_files_need_compiler(kernel_files *self, failure *why)
{
    return self->compiler.folder ||
           (make_folder(self, why) &&
            compiler_open(&self->compiler, language_for(LANGUAGE_C),
                          (compiler_choices){.cflags = self->cflags}, self->folder, why));
}

/* ---- Opening ---- */

static void warn_of_cflags(kernel_files *self, const kernel_source *source)
{
    const char *flags = source->compiler.description, *lost = NULL;
    const language *own = source->language;
    if (!self->cflags || own->device_api || own->id == LANGUAGE_OBJECT ||
        own->id == LANGUAGE_ASSEMBLY)
        return;
    if (!strstr(flags, " -O"))
        lost = "optimisation";
    else if (source->survey.uses_openmp && !strstr(flags, "openmp"))
        lost = "OpenMP";
    else if (source->survey.uses_intrinsics && !strstr(flags, " -m"))
        lost = "this CPU's vector instructions";
    if (lost)
        text_list_take(&self->warnings,
                       text_format("--cflags replaces the default flags (" PRESET_CFLAGS
                                   "), so %s is built without %s; "
                                   "--flags, or flags= in --kernel, adds to them",
                                   source->path, lost));
}

static void warn_if_repeated(kernel_files *self, const settings *options, const char *option,
                             const char *key)
{
    const text_list *values = settings_all(options, option);
    if (values->count > 1 && strcmp(values->items[0], values->items[values->count - 1]) != 0)
        text_list_take(
            &self->warnings,
            text_format("only the last --%s counts, and for every kernel; give each its own as in "
                        "--kernel 'FILE %s=\"%s\"'",
                        option, key, values->items[0]));
}

/* Warns if the source overrides or never uses the macro, since every build would then be the
 * same. */
static void warn_of_define(kernel_files *self, const kernel_source *source, const char *name)
{
    char *line = text_format("#define %s ", name), *text = NULL;
    const char *first = strstr(source->survey.macros, line);
    failure unread;
    bool is_alone = source->with.count == 0 &&
                    file_read_text(source->path, MOST_SOURCE_BYTES, &text, &unread) &&
                    !strstr(text, "#include \"") && !strstr(source->text, name);
    if (first && strstr(first + 1, line))
        text_list_take(&self->warnings,
                       text_format("%s defines %s itself, which overrules --define; put its "
                                   "#define under `#ifndef %s`",
                                   source->path, name, name));
    else if (is_alone && !strstr(text, name))
        text_list_take(&self->warnings, text_format("%s does not mention %s, which --define sets",
                                                    source->path, name));
    free(text);
    free(line);
}

static bool open_source(kernel_files *self, kernel_source *source, const text_list *defines,
                        failure *why)
{
    file_note_input(source->path);
    bool is_object = source->language->id == LANGUAGE_OBJECT;
    if (is_object && forbids_code(source->path))
        return fail(why, "its file system is mounted noexec, so it cannot be loaded from there");
    bool compiles = !is_object || keys_get(&source->stated, "call") ||
                    keys_get(&source->stated, "order") || expressions_are_among(&source->stated);
    bool has_folder = make_folder(self, why);
    kernel_habits checked;
    if ((compiles && !has_folder) ||
        !kernel_source_open(source, self->cflags, defines, compiles ? self->folder : NULL, why) ||
        !keys_read(&source->survey.keys, &checked, why))
        return false;
    warn_of_cflags(self, source);
    return (!source->survey.has_pragmas && defines->count == 0 &&
            !expressions_are_among(&source->stated)) ||
           kernel_files_need_compiler(self, why);
}

static void open_submission(kernel_files *self, kernel_source *source)
{
    failure why;
    if (!source->flaw && !open_source(self, source, &(text_list){0}, &why))
        source->flaw = text_copy(why.text);
    settings_override(&source->survey.keys, &source->stated);
    const settings *ignored = &source->survey.ignored;
    char *keys = NULL;
    for (size_t i = 0; i < ignored->count; i++)
        text_append(&keys, "%s%s=", i ? ", " : "", ignored->items[i].key);
    if (keys)
        text_list_take(
            &self->warnings,
            text_format("the pragmas of %s cannot set the task; ignored: %s", source->path, keys));
    free(keys);
}

/* The type that --dtype names, if it names just one. Otherwise the first quantised type in --dtype
 * or --problem, or NULL. */
static const char *dtype_asked_for(const settings *options)
{
    const text_list *dtypes = settings_all(options, "dtype");
    const text_list *texts = dtypes->count ? dtypes : settings_all(options, "problem");
    if (dtypes->count == 1)
        return dtypes->items[0];
    for (size_t i = 0; i < texts->count; i++)
        for (size_t type = 0; type < dtype_count; type++)
            if (dtype_table[type].blocks && strcasestr(texts->items[i], dtype_table[type].name))
                return dtype_table[type].name;
    return NULL;
}

bool kernel_files_open(const settings *options, const settings *defines, kernel_files *self,
                       failure *why)
{
    self->cflags = settings_get(options, "cflags");
    self->dtype = dtype_asked_for(options);
    warn_if_repeated(self, options, "cflags", "flags");
    for (size_t i = 0; key_at(i); i++)
        warn_if_repeated(self, options, key_at(i), key_at(i));

    text_list flags = kernel_file_define_flags(defines);
    bool ok = kernel_sources_list(options, self->are_submissions, &self->sources, why);
    for (size_t i = 0; ok && i < self->sources.count; i++) {
        kernel_source *source = &self->sources.items[i];
        if (source->is_submission)
            open_submission(self, source);
        else
            ok =
                open_source(self, source, &flags, why) || fail_at(why, "--kernel %s", source->path);
        for (size_t j = 0; ok && j < defines->count; j++)
            warn_of_define(self, source, defines->items[j].key);
    }
    text_list_free(&flags);
    return ok;
}

const char *kernel_files_shared_dtype(const kernel_files *self)
{
    const char *shared = NULL;
    for (size_t i = 0; i < self->sources.count; i++) {
        const char *own = keys_get(&self->sources.items[i].survey.keys, "dtype");
        if (!own || (shared && !text_equal(own, shared)))
            return NULL;
        shared = own;
    }
    return shared;
}

/* ---- Building ---- */

const kernel_file *kernel_files_ask_for(kernel_files *self, const kernel_source *source,
                                        const op *kind, const settings *defines)
{
    for (size_t i = 0; i < self->count; i++) {
        const kernel_file *known = self->files[i];
        if (known->source == source && known->op == kind &&
            settings_equal(&known->defines, defines))
            return known;
    }
    kernel_file *file = allocate(1, sizeof *file);
    *file = (kernel_file){.source = source, .op = kind, .compile_seconds = self->compile_seconds};
    settings_override(&file->defines, defines);
    if (self->folder) {
        file->folder = text_format("%s/%zu", self->folder, self->count);
        mkdir(file->folder, 0700); /* a failure shows when something is written there */
    }
    self->files = grow(self->files, self->count, sizeof(kernel_file *));
    return self->files[self->count++] = file;
}

typedef struct {
    const kernel_files *all;
    atomic_size_t next;
} build_queue;

static void *build_from(void *argument)
{
    build_queue *queue = argument;
    const kernel_files *all = queue->all;
    for (size_t i; (i = queue->next++) < all->count;)
        kernel_file_build(all->files[i], &all->compiler, all->dtype);
    return NULL;
}

bool kernel_files_build(kernel_files *self, int at_once, failure *why)
{
    size_t first = self->count, helpers = 0;
    while (first > 0 && !self->files[first - 1]->is_built)
        first--;
    build_queue queue = {self, first};
    pthread_t threads[MOST_BUILDS_AT_ONCE];
    while (helpers + 1 < self->count - first && helpers + 1 < (size_t)at_once &&
           helpers < COUNT_OF(threads) &&
           pthread_create(&threads[helpers], NULL, build_from, &queue) == 0)
        helpers++;
    build_from(&queue);
    while (helpers > 0)
        pthread_join(threads[--helpers], NULL);

    for (size_t i = first; i < self->count; i++)
        if (*self->files[i]->fault.text)
            return fail(why, "%s", self->files[i]->fault.text);
    return true;
}

/* ---- Afterwards ---- */

static bool is_rebuilt(const kernel_file *file)
{
    const struct stat *then = &file->original;
    struct stat now;
    return stat(file->object, &now) != 0 || now.st_ino != then->st_ino ||
           now.st_size != then->st_size || now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
           now.st_mtim.tv_nsec != then->st_mtim.tv_nsec;
}

const kernel_file *kernel_files_take_rebuilt(const kernel_files *self)
{
    for (size_t i = 0; i < self->count; i++) {
        kernel_file *file = self->files[i];
        if (file->is_watched && is_rebuilt(file)) {
            free(file->object);
            file->object = text_copy(file->snapshot);
            file->is_watched = false;
            return file;
        }
    }
    return NULL;
}

void kernel_files_free(kernel_files *self)
{
    for (size_t i = 0; i < self->count; i++) {
        kernel_file_free(self->files[i]);
        free(self->files[i]);
    }
    kernel_sources_free(&self->sources);
    compiler_close(&self->compiler);
    text_list_free(&self->warnings);
    temporary_remove(&self->temporary);
    free(self->files);
    *self = (kernel_files){0};
}
