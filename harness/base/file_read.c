/* The part of file.h that reads. */
#include <errno.h>
#include <iconv.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "harness/base/file.h"
#include "harness/base/memory.h"

static struct {
    pthread_mutex_t lock;
    struct stat *files;
    size_t count;
} inputs = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool is_input(const struct stat *file)
{
    for (size_t i = 0; i < inputs.count; i++)
        if (inputs.files[i].st_dev == file->st_dev && inputs.files[i].st_ino == file->st_ino)
            return true;
    return false;
}

void file_note_input(const char *path)
{
    struct stat status;
    pthread_mutex_lock(&inputs.lock);
    if (stat(path, &status) == 0 && !is_input(&status)) {
        inputs.files = grow(inputs.files, inputs.count, sizeof status);
        inputs.files[inputs.count++] = status;
    }
    pthread_mutex_unlock(&inputs.lock);
}

FILE *file_open_input(const char *path)
{
    file_note_input(path);
    return fopen(path, "rbe");
}

bool file_was_input(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && is_input(&status);
}

/* Converts UTF-16, which Excel and PowerShell can write, to UTF-8 in place. `text` needs room for
 * 1.5 times *length. */
static bool decode_utf16(char *text, size_t *length, failure *why)
{
    size_t left = *length, room = 2 * left;
    char *decoded = allocate(room + 1, 1), *from = text, *to = decoded;
    iconv_t decoder = iconv_open("UTF-8", "UTF-16");
    bool ok = iconv(decoder, &from, &left, &to, &room) != SIZE_MAX;
    iconv_close(decoder);
    *length = (size_t)(to - decoded);
    memcpy(text, decoded, *length + 1);
    free(decoded);
    return ok || fail(why, "the file starts as UTF-16 but is not; save it as UTF-8");
}

static bool decode(char *text, size_t length, failure *why)
{
    bool is_utf16 = strncmp(text, "\xff\xfe", 2) == 0 || strncmp(text, "\xfe\xff", 2) == 0;
    if (is_utf16 && !decode_utf16(text, &length, why))
        return false;
    if (strlen(text) != length)
        return fail(why, "not a text file, or one in UTF-16 or UTF-32; save it as UTF-8");
    if (strncmp(text, "\xef\xbb\xbf", 3) == 0)
        memmove(text, text + 3, length - 2);
    return true;
}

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
    return decode(text, length, why);
}

bool file_read_text(const char *path, size_t limit, char **text, failure *why)
{
    FILE *stream = file_open_input(path);
    if (!stream)
        return fail(why, "%s: %s", path, strerror(errno));
    char *buffer = allocated(malloc(2 * limit + 2)); /* pages that stay untouched cost nothing */
    bool ok = read_all(stream, limit, buffer, why);
    fclose(stream);
    if (!ok) {
        free(buffer);
        return fail_at(why, "%s", path);
    }
    *text = allocated(realloc(buffer, strlen(buffer) + 1));
    return true;
}
