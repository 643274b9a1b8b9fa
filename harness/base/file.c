#include "harness/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/base/memory.h"
#include "harness/base/text.h"

static bool check_encoding(const char *text, size_t length, failure *why)
{
    bool marked = strncmp(text, "\xff\xfe", 2) == 0 || strncmp(text, "\xfe\xff", 2) == 0;
    if (marked || (length >= 2 && !text[0] != !text[1]))
        return fail(why, "the file is UTF-16; save it as UTF-8");
    if (strlen(text) != length)
        return fail(why, "not a text file");
    return true;
}

/* `text` has room for limit + 2 bytes. */
static bool read_all(FILE *stream, size_t limit, char *text, failure *why)
{
    struct stat status;
    bool too_large = fstat(fileno(stream), &status) == 0 && (size_t)status.st_size > limit;
    size_t length = too_large ? 0 : fread(text, 1, limit + 1, stream);
    text[length] = '\0';
    if (ferror(stream))
        return fail(why, "%s", strerror(errno));
    if (too_large || length > limit)
        return fail(why, "the file is larger than the limit of %zu MiB", limit >> 20);
    if (!check_encoding(text, length, why))
        return false;
    if (strncmp(text, "\xef\xbb\xbf", 3) == 0)
        memmove(text, text + 3, length - 2);
    return true;
}

bool file_read_text(const char *path, size_t limit, char **text, failure *why)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return fail(why, "%s: %s", path, strerror(errno));
    char *buffer = allocated(malloc(limit + 2)); /* pages that stay untouched cost nothing */
    bool ok = read_all(stream, limit, buffer, why);
    fclose(stream);
    if (!ok) {
        free(buffer);
        return fail_at(why, "%s", path);
    }
    *text = allocated(realloc(buffer, strlen(buffer) + 1));
    return true;
}

static bool cannot_write(const char *path, failure *why)
{
    return fail(why, "cannot write %s: %s", path, strerror(errno));
}

static bool write_and_close(FILE *stream, file_writer *write, const void *content)
{
    if (!stream)
        return false;
    write(stream, content);
    bool ok = fflush(stream) == 0 && !ferror(stream);
    int cause = errno;
    if (fclose(stream) != 0)
        return false;
    errno = cause;
    return ok;
}

static char *real_target(const char *path)
{
    char *target = realpath(path, NULL);
    return target ? target : text_copy(path);
}

static mode_t creation_mask;

/* The mask can be read only by changing it, so that is done before there are threads. */
__attribute__((constructor)) static void read_creation_mask(void)
{
    creation_mask = umask(0);
    umask(creation_mask);
}

/* A new file in the folder of `target`, with a name that is short whatever the target's is. */
static FILE *open_draft(const char *target, char **draft)
{
    char *copy = text_copy(target);
    *draft = text_format("%s/.tbench-XXXXXX", dirname(copy));
    free(copy);
    int descriptor = mkostemp(*draft, O_CLOEXEC);
    if (descriptor < 0)
        return NULL;

    struct stat old;
    fchmod(descriptor, stat(target, &old) == 0 ? old.st_mode & 0777 : 0666 & ~creation_mask);
    return fdopen(descriptor, "wb");
}

static bool is_special(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

bool file_replace(const char *path, file_writer *write, const void *content, failure *why)
{
    if (is_special(path))
        return write_and_close(fopen(path, "wbe"), write, content) || cannot_write(path, why);

    char *target = real_target(path), *draft;
    FILE *stream = open_draft(target, &draft);
    bool ok = (write_and_close(stream, write, content) && rename(draft, target) == 0) ||
              cannot_write(path, why);
    if (!ok && stream)
        unlink(draft);
    free(draft);
    free(target);
    return ok;
}

static void write_text(FILE *stream, const void *text)
{
    fputs(text, stream);
}

bool file_replace_text(const char *path, const char *text, failure *why)
{
    return file_replace(path, write_text, text, why);
}

bool file_check_writable(const char *path, failure *why)
{
    struct stat status;
    if (stat(path, &status) == 0) {
        if (S_ISDIR(status.st_mode))
            return fail(why, "cannot write %s: it is a directory", path);
        if (access(path, W_OK) != 0)
            return cannot_write(path, why);
        if (!S_ISREG(status.st_mode))
            return true;
    } else if (errno != ENOENT) {
        return cannot_write(path, why);
    }

    char *target = real_target(path), *draft;
    FILE *stream = open_draft(target, &draft);
    bool ok = stream || cannot_write(path, why);
    if (stream) {
        fclose(stream);
        unlink(draft);
    }
    free(draft);
    free(target);
    return ok;
}

bool file_is_same(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool file_make_folder(const char *path, failure *why)
{
    char *partial = text_copy(path);
    for (char *slash = partial; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(partial, 0777); /* a failure here shows in the last step */
        *slash = '/';
    }
    free(partial);

    char *inside = text_format("%s/.", path);
    bool ok = ((mkdir(path, 0777) == 0 || errno == EEXIST) && access(inside, W_OK) == 0) ||
              cannot_write(path, why);
    free(inside);
    return ok;
}

char *file_beside(const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');
    int folder = slash && *name != '/' ? (int)(slash + 1 - path) : 0;
    return text_format("%.*s%s", folder, path, name);
}

char *file_stem(const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const char *dot = strrchr(name, '.');
    return dot ? text_format("%.*s", (int)(dot - name), name) : text_copy(name);
}
