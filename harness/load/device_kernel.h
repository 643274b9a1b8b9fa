/* A user's .cl or .cu file as a variant, by way of the built-in one that hosts such files. */
#ifndef HARNESS_LOAD_DEVICE_KERNEL_H
#define HARNESS_LOAD_DEVICE_KERNEL_H

#include "harness/load/foreign.h"

/* `path` is the source that kernel_file.c has composed. */
bool device_kernel_adopt(const char *path, foreign_function *self, tb_variant *variant,
                         failure *why);

#endif
