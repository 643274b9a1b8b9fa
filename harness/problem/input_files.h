/* --input: the problem that a user's arrays imply, and whether they suit a given one. */
#ifndef HARNESS_PROBLEM_INPUT_FILES_H
#define HARNESS_PROBLEM_INPUT_FILES_H

#include "harness/problem/op.h"

/* Sets the size, the types and any options that follow from the files. A quantised op's files hold
 * raw bytes, so they imply no type. */
bool input_files_imply(const op *kind, const tb_tensor *files, size_t count, settings *chosen,
                       failure *why);

/* Whether the files have the shapes of that problem's operands, and their types or else values that
 * can be converted. */
bool input_files_match(const char *text, const text_list *paths, const tb_tensor *files,
                       bool may_convert, failure *why);

#endif
