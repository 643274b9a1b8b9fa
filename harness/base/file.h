/* Reading the text files that people write, and replacing files without ever spoiling one. */
#ifndef HARNESS_BASE_FILE_H
#define HARNESS_BASE_FILE_H

#include <stdio.h>

#include "harness/base/failure.h"

/* Opens a file to read, and remembers it, so that no output can be made to replace it. */
FILE *file_open_input(const char *path);
bool file_was_input(const char *path);

/* The whole of an input of at most `limit` bytes, in UTF-8 and without a byte order mark. */
bool file_read_text(const char *path, size_t limit, char **text, failure *why);

typedef void file_writer(FILE *stream, const void *content);

/* Writes beside `path` and renames, so a reader, a crash or a full disk finds the old file or the
 * new one, whole. A symbolic link is followed. A stream, or a file that nothing can be renamed
 * to, is simply written to. */
bool file_replace(const char *path, file_writer *write, const void *content, failure *why);
bool file_replace_text(const char *path, const char *text, failure *why);

/* Whether file_replace could write there. Changes nothing. */
bool file_check_writable(const char *path, failure *why);

/* A pipe or a device: what is written there cannot be taken back. */
bool file_is_stream(const char *path);
/* Opens one, and waits a moment for a pipe's reader, which sees no end until *held is closed. */
bool file_hold_stream(const char *path, FILE **held, failure *why);

/* Whether both paths exist and lead to one file. */
bool file_is_same(const char *a, const char *b);

/* The path of `name` as the file at `path` would mean it. */
char *file_beside(const char *path, const char *name);

/* Its name, without the folder and the last extension. */
char *file_stem(const char *path);

/* Like mkdir -p. */
bool file_make_folder(const char *path, failure *why);

#endif
