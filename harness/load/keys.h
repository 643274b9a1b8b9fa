/* What a user says about a kernel, as key=value: after its file's name in --kernel, in options, or
 * in a line `#pragma tbench` of its source. */
#ifndef HARNESS_LOAD_KEYS_H
#define HARNESS_LOAD_KEYS_H

#include "harness/base/settings.h"
#include "harness/problem/dataset.h"
#include "harness/problem/dtype.h"

/* --output names the report's files, so the option for the key output= has this name instead. */
#define OUTPUT_KEY_OPTION "kernel-output"

/* The options that stand for keys; NULL past the last. */
const char *key_at(size_t index);

/* Reads 'FILE key=value key="a value"'. A text that is the name of a file is just that. */
bool keys_split_kernel(const char *text, char **path, settings *keys, failure *why);

/* Read the pragmas of a kernel, or of an op file, that has been through the preprocessor. */
bool keys_read_pragmas(const char *path, settings *keys, failure *why);
bool keys_read_op_pragmas(const char *path, settings *keys, failure *why);

/* Overrides `keys` with the keys that were given as options. */
void keys_take_options(settings *keys, const settings *options);

/* Removes the keys that would loosen a task, rename a kernel or give it an unfair build. Each goes
 * into `dropped` with a value that cancels it. */
void keys_drop_liberties(settings *keys, settings *dropped);

/* The keys that say how a kernel is to be called and judged. */
typedef struct {
    leeway leeway;
    tb_dtype dtype; /* of its short form */
    bool is_column_major, adds_into_output;
} kernel_habits;

bool keys_read(const settings *keys, kernel_habits *habits, failure *why);

/* NULL if it is missing or empty, since an empty value takes back a pragma's. */
const char *keys_get(const settings *keys, const char *key);

#endif
