/* All of a command's kernels, their builds, and the temporary folder that holds those. */
#ifndef HARNESS_LOAD_KERNEL_FILES_H
#define HARNESS_LOAD_KERNEL_FILES_H

#include "harness/load/kernel_file.h"
#include "harness/machine/temporary.h"

typedef struct {
    source_list sources;
    kernel_file **files;
    size_t count;
    temporary_folder temporary;
    const char *folder;   /* its path, or NULL */
    bool are_submissions; /* to `tbench grade`; set before opening */
    const char *cflags;
    const char *dtype;      /* the one type that --dtype gives, or NULL */
    compiler compiler;      /* for C */
    double compile_seconds; /* the time limit of each later build, or 0 for the default */
    text_list warnings;
} kernel_files;

/* Reads the kernels' keys, and their pragmas as they are with these `defines`. */
bool kernel_files_open(const settings *options, const settings *defines, kernel_files *self,
                       failure *why);
void kernel_files_free(kernel_files *self);

/* Sets up `compiler`, unless that has been done. */
bool kernel_files_need_compiler(kernel_files *self, failure *why);

/* The file for these, which is new unless it has been asked for before. It lasts as long as `self`.
 */
const kernel_file *kernel_files_ask_for(kernel_files *self, const kernel_source *source,
                                        const op *kind, const settings *defines);

/* Builds the files that are not built yet, `at_once` at a time. It fails only for bad usage or a
 * machine fault. A file that does not compile just has no `object`. */
bool kernel_files_build(kernel_files *self, int at_once, failure *why);

/* The type that all the kernels have declared, or NULL. */
const char *kernel_files_shared_dtype(const kernel_files *self);

/* A file whose object has been rebuilt since the run began, or NULL. Its snapshot takes the
 * object's place, so each is returned only once. */
const kernel_file *kernel_files_take_rebuilt(const kernel_files *self);

#endif
