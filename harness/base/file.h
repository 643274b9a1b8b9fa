/* Reads text files, and replaces files atomically. */
#ifndef HARNESS_BASE_FILE_H
#define HARNESS_BASE_FILE_H

#include <stdio.h>

#include "harness/base/failure.h"

/* Opens a file for reading, and records it for file_was_input, so that -o can refuse it. */
FILE *file_open_input(const char *path);
void file_note_input(const char *path); /* for a file that only a compiler opens */
bool file_was_input(const char *path);

/* Reads a whole file of at most `limit` bytes. *text is UTF-8, without a byte order mark. */
bool file_read_text(const char *path, size_t limit, char **text, failure *why);

typedef void file_writer(FILE *stream, const void *content);

/* Writes a temporary file beside `path` and renames it, so `path` is always the whole old file or
 * the whole new one. A symbolic link is followed. A pipe, a device, or a file that rename cannot
 * replace is written in place. */
bool file_replace(const char *path, file_writer *write, const void *content, failure *why);
bool file_replace_text(const char *path, const char *text, failure *why);

/* Whether file_replace could write there. Changes nothing. */
bool file_check_writable(const char *path, failure *why);

/* Whether the path exists and is not a regular file: a pipe or a device, for example. */
bool file_is_stream(const char *path);
/* Opens a pipe or a device for writing, and waits up to 3 seconds for a pipe to have a reader. The
 * reader sees no end of file until *held is closed. */
bool file_hold_stream(const char *path, FILE **held, failure *why);

/* Whether both paths exist and lead to one file. */
bool file_is_same(const char *a, const char *b);

/* Resolves a relative `name` against the folder that holds the file `path`. */
char *file_beside(const char *path, const char *name);

/* The file's name, without the folder and the last extension. */
char *file_stem(const char *path);

/* Like mkdir -p. */
bool file_make_folder(const char *path, failure *why);

#endif
