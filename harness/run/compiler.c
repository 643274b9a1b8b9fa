#include "harness/run/compiler.h"

#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wordexp.h>

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/run/process.h"
#include "harness/run/signals.h"

enum { COMPILE_SECONDS = 120 };

static const struct {
    const char *file, *text;
} headers[] = {
#include "header.inc"
};

const char *contract_header(void)
{
    return headers[0].text;
}

/* Splits as a shell would, but runs no command. */
static bool add_words(text_list *words, const char *source, const char *text, failure *why)
{
    wordexp_t split;
    if (wordexp(text, &split, WRDE_NOCMD) != 0)
        return fail(why, "%s: cannot split '%.200s' into words; see to its quotes", source, text);
    for (size_t i = 0; i < split.we_wordc; i++)
        text_list_add(words, split.we_wordv[i]);
    wordfree(&split);
    return true;
}

/* Runs the words of `start`, then those of `rest` up to a NULL. */
static bool run(const text_list *start, const char *const *rest, process *child, failure *why)
{
    text_list words = {0};
    for (size_t i = 0; i < start->count; i++)
        text_list_add(&words, start->items[i]);
    do
        text_list_add(&words, *rest);
    while (*rest++);

    bool ok = process_start_program(child, words.items, why);
    text_list_free(&words);
    if (ok && process_end(child, COMPILE_SECONDS) == PROCESS_LATE)
        return fail(why, "the compiler took over %d s", COMPILE_SECONDS);
    if (ok && child->wait_status != 0) {
        const char *error = strstr(child->printed, "error:"), *line = error;
        while (line && line > child->printed && line[-1] != '\n')
            line--;
        if (line)
            return fail(why, "%.*s", (int)strcspn(line, "\n"), line);
        process_describe_end(child, why);
        return fail_at(why, "the compiler");
    }
    return ok;
}

typedef struct {
    text_list command; /* the compiler and its flags */
    char *description;
} compiler;

static bool find_compiler(const char *cflags, compiler *self, failure *why)
{
    const char *name = getenv("CC");
    if (!add_words(&self->command, "CC", name ? name : "", why))
        return false;
    if (self->command.count == 0)
        text_list_add(&self->command, "cc");

    process child;
    failure ignored;
    bool answers = run(&self->command, (const char *[]){"--version", NULL}, &child, &ignored);
    const char *version = answers && *child.printed ? child.printed : self->command.items[0];
    self->description = text_format("%.*s %s", (int)strcspn(version, "\n"), version, cflags);
    return add_words(&self->command, "--cflags", cflags, why);
}

static bool make_folder(kernel_files *self, failure *why)
{
    const char *base = getenv("TMPDIR");
    char *name = text_format("%s/tbench-XXXXXX", base && *base ? base : P_tmpdir);
    self->folder = mkdtemp(name) ? realpath(name, NULL) : NULL;
    bool ok = self->folder || fail(why, "cannot make %s: %s", name, strerror(errno));
    free(name);
    if (!ok)
        return false;
    char *header = text_format("%s/tbench.h", self->folder);
    ok = file_replace_text(header, contract_header(), why);
    free(header);
    return ok;
}

static void compile(const compiler *with, const kernel_files *all, kernel_file *file)
{
    char *object = text_format("%s/%04td.so", all->folder, file - all->files);
    char *source = text_format("%s%s", strchr("-@", *file->path) ? "./" : "", file->path);
    /* With stddef.h, the short form needs no header even for size_t. Without the two that bind, a
     * helper that is not static would not be inlined, and one named `step` would be the C
     * library's. */
    const char *rest[] = {"-shared",        "-fPIC",    "-fno-semantic-interposition",
                          "-Wl,-Bsymbolic", "-I",       all->folder,
                          "-include",       "stddef.h", "-o",
                          object,           "-xc",      source,
                          "-xnone",         "-lm",      NULL};
    process child;
    failure why;
    if (run(&with->command, rest, &child, &why))
        file->object = text_copy(object);
    else
        file->reason = text_format("does not compile: %s", why.text);
    fputs(child.printed, stderr);
    file->impl = text_copy(with->description);
    free(source);
    free(object);
}

static bool check_path(const char *path, failure *why)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return fail(why, "--kernel %s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode) || !(text_ends_with(path, ".c") || text_ends_with(path, ".so")))
        return fail(why, "--kernel %s: a kernel is a file that ends in .c or .so", path);
    return true;
}

bool kernel_files_build(const text_list *paths, const char *cflags, kernel_files *built,
                        failure *why)
{
    bool any_source = false;
    for (size_t i = 0; i < paths->count; i++) {
        if (!check_path(paths->items[i], why))
            return false;
        any_source |= text_ends_with(paths->items[i], ".c");
    }

    compiler with = {0};
    bool ok = !any_source || (find_compiler(cflags ? cflags : PRESET_CFLAGS, &with, why) &&
                              make_folder(built, why));
    built->files = allocate(paths->count, sizeof *built->files);
    for (size_t i = 0; ok && i < paths->count; i++) {
        kernel_file *file = &built->files[built->count++];
        file->path = text_copy(paths->items[i]);
        if (signals_interrupted())
            file->reason = text_copy("interrupted");
        else if (text_ends_with(file->path, ".c"))
            compile(&with, built, file);
        else
            file->object = allocated(realpath(file->path, NULL));
    }
    text_list_free(&with.command);
    free(with.description);
    return ok;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void kernel_files_free(kernel_files *self)
{
    for (size_t i = 0; i < self->count; i++) {
        free(self->files[i].path);
        free(self->files[i].object);
        free(self->files[i].impl);
        free(self->files[i].reason);
    }
    if (self->folder)
        nftw(self->folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    free(self->folder);
    free(self->files);
    *self = (kernel_files){0};
}
