/* Sizes in a table under a header such as M,N,K, as spreadsheets and scripts save it. */
#ifndef HARNESS_PROBLEM_SHAPE_TABLE_H
#define HARNESS_PROBLEM_SHAPE_TABLE_H

#include "harness/base/text.h"

/* Where a file's sizes go. */
typedef struct {
    const char *size_names; /* the op's, which head a table's columns: "m n k" */
    /* Gets each size, as --size would give it, and its name or NULL. The reader adds the file and
     * line to a failure. */
    bool (*take)(void *context, const char *size, const char *name, failure *why);
    void *context;
    text_list *warnings;
} size_receiver;

/* Whether the text has a header that names these sizes. */
bool shape_table_is_meant(const char *text, const char *size_names);

/* Adds the number of rows to *count. */
bool shape_table_read(const char *path, const char *text, const size_receiver *to, size_t *count,
                      failure *why);

#endif
