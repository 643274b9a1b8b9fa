#include "harness/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/base/text.h"

/* ---- Writing ---- */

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

/* Follows symbolic links to the final path, which need not exist yet. */
static char *real_target(const char *path)
{
    enum { MOST_LINKS = 40 };
    char *target = text_copy(path), link[PATH_MAX];
    ssize_t length;
    for (int i = 0; i < MOST_LINKS && (length = readlink(target, link, sizeof link - 1)) > 0; i++) {
        link[length] = '\0';
        char *next = file_beside(target, link);
        free(target);
        target = next;
    }
    return target;
}

static mode_t creation_mask;

/* The umask can be read only by changing it, so it is read before any thread starts. */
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

bool file_is_stream(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

/* On a pipe that has no reader, this fails with ENXIO instead of blocking. */
static FILE *open_in_place(const char *path)
{
    int descriptor = open(path, O_WRONLY | O_TRUNC | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    fcntl(descriptor, F_SETFL, 0);
    return fdopen(descriptor, "wb");
}

/* A file that can be written may still be a mount point, or lie in a folder that we cannot change.
 */
static bool forbids_replacing(int error)
{
    return error == EBUSY || error == EPERM || error == EACCES || error == EROFS;
}

bool file_replace(const char *path, file_writer *write, const void *content, failure *why)
{
    if (file_is_stream(path))
        return write_and_close(open_in_place(path), write, content) || cannot_write(path, why);

    char *target = real_target(path), *draft;
    FILE *stream = open_draft(target, &draft);
    bool ok = write_and_close(stream, write, content) && rename(draft, target) == 0;
    int cause = errno;
    if (!ok && stream)
        unlink(draft);
    bool goes_in_place = !ok && forbids_replacing(cause) && access(target, W_OK) == 0;
    errno = cause;
    if (goes_in_place)
        ok = write_and_close(open_in_place(target), write, content);
    ok = ok || cannot_write(path, why);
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
        return access(path, W_OK) == 0 || cannot_write(path, why);
    }
    if (errno != ENOENT)
        return cannot_write(path, why);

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

bool file_hold_stream(const char *path, FILE **held, failure *why)
{
    enum { PATIENCE_MILLISECONDS = 3000, STEP_MILLISECONDS = 20 };
    for (int waited = 0; !(*held = open_in_place(path)); waited += STEP_MILLISECONDS) {
        if (errno != ENXIO)
            return cannot_write(path, why);
        if (waited >= PATIENCE_MILLISECONDS)
            return fail(why, "cannot write %s: nothing reads from it; start the reader first",
                        path);
        usleep(1000 * STEP_MILLISECONDS);
    }
    return true;
}

/* ---- Paths ---- */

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
