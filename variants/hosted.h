/* A user's .cl or .cu file, as the harness hands it to the device variant that hosts it.
 *
 * The host is registered under HOSTED_OP and its API's name, and its `prepare` finds a
 * hosted_kernel in call->state. OpenCL gives each number the type of its parameter, and CUDA passes
 * doubles. */
#ifndef VARIANTS_HOSTED_H
#define VARIANTS_HOSTED_H

#include <stdint.h>

#include "variants/tbench.h"

#define HOSTED_OP "*"
/* The kernel that zeroes an output. It takes the output and its size in bytes, and each work-item
 * clears four bytes. */
#define HOSTED_ZERO "tb_zero"
/* A macro for the number of work-items in a group. The host defines it if the source mentions
 * it. */
#define HOSTED_GROUP_SIZE "TB_GROUP_SIZE"

enum { HOSTED_MOST_ARGUMENTS = 32, HOSTED_NUMBER = -1 };

typedef struct {
    int operand; /* among the inputs and then the outputs; or HOSTED_NUMBER */
    double number;
} hosted_argument;

typedef struct {
    size_t grid[3], block[3];
    hosted_argument arguments[HOSTED_MOST_ARGUMENTS];
    size_t argument_count;
} hosted_launch;

typedef struct {
    const char *source, *function;
    const char *const *flags; /* for the device's compiler, and then NULL */
    hosted_launch launch;
    uint32_t zeroed; /* a bit for each output that is cleared before each launch */
} hosted_kernel;

#endif
