#include "cli/submissions.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/load/language.h"

enum { MOST_DEPTH = 3 }; /* of folders within a submission */

typedef struct {
    const char *op_name, *op_file;
    text_list *kernels, *passed_over;
} finder;

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* Skips hidden files, and the folder of metadata that macOS adds to zip archives. */
static int is_shown(const struct dirent *file)
{
    return *file->d_name != '.' && strcmp(file->d_name, "__MACOSX") != 0;
}

static text_list paths_in(const char *folder)
{
    text_list paths = {0};
    struct dirent **files = NULL;
    for (int i = 0, count = scandir(folder, &files, is_shown, versionsort); i < count; i++) {
        text_list_take(&paths, text_format("%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/",
                                           files[i]->d_name));
        free(files[i]);
    }
    free(files);
    return paths;
}

/* Headers, notes and results. Any other file is a submission, even in an unknown language. */
static bool is_paperwork(const char *path)
{
    static const char *const suffixes[] = {".h",    ".hpp",  ".cuh", ".md",  ".txt", ".csv",
                                           ".json", ".html", ".svg", ".log", ".o",   "~"};
    bool is = language_is_header(path);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        is |= text_ends_with(path, suffixes[i]);
    return is;
}

/* ---- A submission that is a folder ---- */

static void add_sources(const char *folder, int depth, text_list *sources)
{
    text_list paths = paths_in(folder);
    for (size_t i = 0; i < paths.count; i++)
        if (is_folder(paths.items[i]) && depth < MOST_DEPTH)
            add_sources(paths.items[i], depth + 1, sources);
        else if (language_of(paths.items[i]) && !is_paperwork(paths.items[i]))
            text_list_add(sources, paths.items[i]);
    text_list_free(&paths);
}

/* What a source file seems to be, from the least to the most likely to be the kernel. */
typedef enum { PART_DRIVER, PART_HELPER, PART_MENTIONS_OP, PART_NAMED_AS_OP } part;

static bool has_main(const char *text)
{
    for (const char *at = text; (at = strstr(at, "main")); at += strlen("main")) {
        const char *after = at + strlen("main");
        if (at > text && isspace((unsigned char)at[-1]) && after[strspn(after, " ")] == '(')
            return true;
    }
    return false;
}

static part part_of(const finder *self, const char *path)
{
    char *text = NULL, *stem = file_stem(path);
    failure unread;
    bool is_text = file_read_text(path, MOST_SOURCE_BYTES, &text, &unread);
    part found = !is_text                          ? PART_DRIVER
                 : text_equal(stem, self->op_name) ? PART_NAMED_AS_OP
                 : has_main(text)                  ? PART_DRIVER
                 : strcasestr(text, self->op_name) ? PART_MENTIONS_OP
                                                   : PART_HELPER;
    free(stem);
    free(text);
    return found;
}

static void append_quoted(char **text, const char *before, const char *value)
{
    char *escaped = text_replace(value, "\"", "\"'\"'\"");
    text_append(text, "%s\"%s\"", before, escaped);
    free(escaped);
}

/* Adds the folder's likeliest kernel under the folder's name, with its helper files as with=. */
static void add_folder(const finder *self, const char *folder)
{
    text_list sources = {0}, names = text_split(folder, "/");
    add_sources(folder, 1, &sources);
    const char *kernel = sources.count ? sources.items[0] : folder;
    for (size_t i = 1; i < sources.count; i++)
        kernel =
            part_of(self, sources.items[i]) > part_of(self, kernel) ? sources.items[i] : kernel;
    size_t last = names.count - 1;
    while (last > 0 && !*names.items[last])
        last--;

    char *text = NULL;
    append_quoted(&text, "", kernel);
    append_quoted(&text, " name=", names.items[last]);
    size_t within = (size_t)(basename(kernel) - kernel);
    for (size_t i = 0; i < sources.count; i++)
        if (sources.items[i] != kernel && part_of(self, sources.items[i]) == PART_HELPER)
            append_quoted(&text, " with=",
                          sources.items[i] +
                              (strncmp(sources.items[i], kernel, within) == 0 ? within : 0));
    text_list_take(self->kernels, text);
    text_list_free(&names);
    text_list_free(&sources);
}

/* ---- The class ---- */

static void add_entry(const finder *self, const char *path)
{
    if (is_folder(path))
        add_folder(self, path);
    else if (is_paperwork(path) || (self->op_file && file_is_same(path, self->op_file)))
        text_list_add(self->passed_over, path);
    else
        text_list_add(self->kernels, path);
}

/* Tells one student's folder from a class's, so that a class's folder and the shell's list of its
 * entries give the same submissions. */
static bool is_one_submission(const finder *self, const char *folder)
{
    text_list sources = {0};
    add_sources(folder, 1, &sources);
    size_t kernels = 0;
    for (size_t i = 0; i < sources.count; i++)
        kernels += part_of(self, sources.items[i]) >= PART_MENTIONS_OP;
    text_list_free(&sources);
    return kernels <= 1;
}

bool submissions_find(const invocation *call, text_list *kernels, text_list *passed_over,
                      failure *why)
{
    const text_list *given = &call->arguments; /* the first is the op */
    struct stat status;
    for (size_t i = 1; i < given->count; i++)
        if (lstat(given->items[i], &status) != 0)
            return fail(why, "%s: %s", given->items[i], strerror(errno));

    char *op_name = call->op_file ? file_stem(call->op_file) : text_copy(call->op->name);
    const finder self = {op_name, call->op_file, kernels, passed_over};
    for (size_t i = 1; i < given->count; i++) {
        const char *path = given->items[i];
        bool is_class = is_folder(path) && (given->count == 2 || !is_one_submission(&self, path));
        text_list paths = is_class ? paths_in(path) : (text_list){0};
        for (size_t j = 0; j < paths.count; j++)
            add_entry(&self, paths.items[j]);
        if (!is_class)
            add_entry(&self, path);
        text_list_free(&paths);
    }
    free(op_name);
    return kernels->count > 0 || fail(why, "there is no submission in %s", given->items[1]);
}
