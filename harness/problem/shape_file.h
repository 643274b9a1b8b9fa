/* --shapes: a list of sizes, one of benchdnn's files for matmul or inner product, or a table. */
#ifndef HARNESS_PROBLEM_SHAPE_FILE_H
#define HARNESS_PROBLEM_SHAPE_FILE_H

#include "harness/problem/shape_table.h"

bool shape_file_read(const char *path, const size_receiver *to, failure *why);

#endif
