/* Reading the text files that people write, and replacing files without ever spoiling one. */
#ifndef HARNESS_BASE_FILE_H
#define HARNESS_BASE_FILE_H

#include <stdio.h>

#include "harness/base/failure.h"

/* The whole of a UTF-8 file of at most `limit` bytes, less any byte order mark. */
bool file_read_text(const char *path, size_t limit, char **text, failure *why);

typedef void file_writer(FILE *stream, const void *content);

/* Writes beside `path` and renames, so a reader, a crash or a full disk finds the old file or the
 * new one, whole. A symbolic link is followed, and a device or a pipe is simply written to. */
bool file_replace(const char *path, file_writer *write, const void *content, failure *why);
bool file_replace_text(const char *path, const char *text, failure *why);

/* Whether file_replace could write there. Changes nothing. */
bool file_check_writable(const char *path, failure *why);

/* Whether both paths exist and lead to one file. */
bool file_is_same(const char *a, const char *b);

/* The path of `name` as the file at `path` would mean it. */
char *file_beside(const char *path, const char *name);

/* Its name, without the folder and the last extension. */
char *file_stem(const char *path);

/* Like mkdir -p. */
bool file_make_folder(const char *path, failure *why);

#endif
