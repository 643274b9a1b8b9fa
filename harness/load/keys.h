/* What a user says about a kernel, as key=value: after its file's name in --kernel, in options, or
 * in a line `#pragma tbench` of its source. */
#ifndef HARNESS_LOAD_KEYS_H
#define HARNESS_LOAD_KEYS_H

#include "harness/base/settings.h"
#include "harness/problem/dataset.h"

/* The name of each key, which is an option's too; NULL past the last. */
const char *key_at(size_t index);

/* Reads 'FILE key=value key="a value"'. A text that is the name of a file is just that. */
bool keys_split_kernel(const char *text, char **path, settings *keys, failure *why);

/* Read the pragmas of a kernel, or of an op file, that has been through the preprocessor. */
bool keys_read_pragmas(const char *path, settings *keys, failure *why);
bool keys_read_op_pragmas(const char *path, settings *keys, failure *why);

/* Gives `keys` those that are among the options, in place of its own. */
void keys_take_options(settings *keys, const settings *options);

bool keys_to_leeway(const settings *keys, leeway *declared, failure *why);

#endif
