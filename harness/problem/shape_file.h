/* --shapes: a text file of sizes, which may be one of benchdnn's for matmul or inner product. */
#ifndef HARNESS_PROBLEM_SHAPE_FILE_H
#define HARNESS_PROBLEM_SHAPE_FILE_H

#include "harness/base/text.h"

/* Gets each size as --size would, and its name or NULL. Its failure gets the file and the line. */
typedef bool size_visitor(void *context, const char *size, const char *name, failure *why);

bool shape_file_read(const char *path, size_visitor *visit, void *context, failure *why);

#endif
