#include "harness/load/kernel_files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "harness/base/memory.h"
#include "harness/machine/signals.h"

static bool is_source(const kernel_file *file)
{
    return text_ends_with(file->path, ".c");
}

static bool forbids_code(const char *path)
{
    struct statvfs mount;
    return statvfs(path, &mount) == 0 && mount.f_flag & ST_NOEXEC;
}

static bool check_path(kernel_file *file, failure *why)
{
    if (stat(file->path, &file->original) != 0 || access(file->path, R_OK) != 0)
        return fail(why, "%s", strerror(errno));
    if (!S_ISREG(file->original.st_mode) || !(is_source(file) || text_ends_with(file->path, ".so")))
        return fail(why, "a kernel is a file that ends in .c or .so");
    return is_source(file) || !forbids_code(file->path) ||
           fail(why, "its file system is mounted noexec, so it cannot be loaded from there");
}

/* ---- The temporary folder ---- */

static bool make_folder(kernel_files *self, failure *why)
{
    const char *given = getenv("TMPDIR"), *base = given && *given ? given : P_tmpdir;
    if (self->folder)
        return true;
    if (forbids_code(base))
        return fail(why, "%s is mounted noexec, so no kernel can be built there; set TMPDIR", base);
    char *name = text_format("%s/tbench-XXXXXX", base);
    self->folder = mkdtemp(name) ? realpath(name, NULL) : NULL;
    bool ok = self->folder || fail(why, "cannot make %s: %s (see TMPDIR)", name, strerror(errno));
    free(name);
    return ok;
}

static char *place_for(const kernel_files *self, const kernel_file *file, const char *suffix)
{
    return text_format("%s/%04td%s", self->folder, file - self->files, suffix);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

/* ---- One file ---- */

bool kernel_files_need_compiler(kernel_files *self, failure *why)
{
    return self->compiler.folder ||
           (make_folder(self, why) &&
            compiler_open(&self->compiler, self->cflags, self->folder, why));
}

static bool compile(const kernel_files *self, kernel_file *file, settings *pragmas, failure *why)
{
    char *object = place_for(self, file, ".so"), *expanded = place_for(self, file, ".i");
    bool ok = true;
    file->compiler = &self->compiler;
    file->impl = text_copy(self->compiler.description);
    if (compiler_build(&self->compiler, file->path, object, why) &&
        compiler_preprocess(&self->compiler, file->path, expanded, why)) {
        file->object = text_copy(object);
        ok = keys_read_pragmas(expanded, pragmas, why);
    } else if (signals_interrupted() || !compiler_is_broken(&self->compiler, why)) {
        file->reason = text_format("does not compile: %s", why->text);
    } else {
        ok = false;
    }
    unlink(expanded);
    free(expanded);
    free(object);
    return ok;
}

/* Without a snapshot the run goes on all the same, unless the object is rebuilt. */
static void adopt(kernel_files *self, kernel_file *file)
{
    failure why;
    file->object = allocated(realpath(file->path, NULL));
    file->is_watched = true;
    if (!make_folder(self, &why))
        return;
    char *copy = place_for(self, file, ".so");
    int from = open(file->object, O_RDONLY), to = open(copy, O_WRONLY | O_CREAT, 0700);
    ssize_t sent;
    while ((sent = sendfile(to, from, NULL, 1 << 30)) > 0)
        continue;
    close(from);
    close(to);
    if (sent == 0)
        file->snapshot = text_copy(copy);
    else
        unlink(copy);
    free(copy);
}

/* Its own keys win over the options, and those over its pragmas. */
static bool build(kernel_files *self, kernel_file *file, const settings *options, failure *why)
{
    settings keys = {0};
    bool ok = true;
    if (signals_interrupted())
        file->reason = text_copy("interrupted");
    else if (is_source(file))
        ok = kernel_files_need_compiler(self, why) && compile(self, file, &keys, why);
    else
        adopt(self, file);
    keys_take_options(&keys, options);
    settings_override(&keys, &file->keys);
    settings_free(&file->keys);
    file->keys = keys;
    return ok && keys_to_leeway(&keys, &file->declared, why);
}

/* ---- All of them ---- */

bool kernel_files_build(const settings *options, kernel_files *built, failure *why)
{
    const text_list *texts = settings_all(options, "kernel");
    built->cflags = settings_get(options, "cflags");
    built->files = allocate(texts->count, sizeof *built->files);
    for (size_t i = 0; i < texts->count; i++) {
        kernel_file *file = &built->files[built->count++];
        file->text = text_copy(texts->items[i]);
        file->packed = settings_get(options, "packed");
        if (!keys_split_kernel(file->text, &file->path, &file->keys, why) || !check_path(file, why))
            return fail_at(why, "--kernel %s", file->path);
    }
    for (kernel_file *file = built->files; file < built->files + built->count; file++)
        if (!build(built, file, options, why))
            return fail_at(why, "--kernel %s", file->path);
    return true;
}

bool kernel_files_build_requirement(kernel_files *self, const kernel_file *file, const op *kind,
                                    char **object, failure *why)
{
    const char *expression = settings_get(&file->keys, "requires");
    if (!expression || !*expression || !file->object)
        return true;
    if (!kernel_files_need_compiler(self, why))
        return false;
    *object = place_for(self, file, ".");
    text_append(object, "%s.requires.so", kind->name);
    return access(*object, F_OK) == 0 ||
           requirement_build(&self->compiler, kind, expression, *object, why) ||
           fail_at(why, "--kernel %s", file->path);
}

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
    for (kernel_file *file = self->files; file < self->files + self->count; file++)
        if (file->is_watched && is_rebuilt(file)) {
            free(file->object);
            file->object = text_copy(file->snapshot);
            file->is_watched = false;
            return file;
        }
    return NULL;
}

void kernel_files_free(kernel_files *self)
{
    for (size_t index = 0; index < self->count; index++) {
        kernel_file *file = &self->files[index];
        char *texts[] = {file->text, file->path,   file->object,
                         file->impl, file->reason, file->snapshot};
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            free(texts[i]);
        settings_free(&file->keys);
    }
    compiler_close(&self->compiler);
    if (self->folder)
        nftw(self->folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    free(self->folder);
    free(self->files);
    *self = (kernel_files){0};
}
