/* A user's .cl or .cu file, as the harness hands it to the device variant that hosts it.
 *
 * The host is registered under HOSTED_OP and its API's name, and its `prepare` finds a
 * hosted_kernel in call->state. The source has two kernels, which take buffers and then a
 * hosted_arguments: HOSTED_ENTRY has one for each operand, and HOSTED_ZERO clears of[0].size bytes
 * of its only one, four to a work-item. */
#ifndef VARIANTS_HOSTED_H
#define VARIANTS_HOSTED_H

#include <stdint.h>

#include "variants/tbench.h"

#define HOSTED_OP "*"
#define HOSTED_ENTRY "tb_entry"
#define HOSTED_ZERO "tb_zero"
#define HOSTED_GROUP_SIZE                                                                          \
    "TB_GROUP_SIZE" /* a macro, which the host defines if the source has it                        \
                     */

enum { HOSTED_MOST_SCALARS = 21 };

typedef struct {
    union {
        int64_t size;
        float f32;
        double f64;
    } of[HOSTED_MOST_SCALARS];
    int64_t margin; /* bytes before the operand in each buffer; for the host to set */
} hosted_arguments;

typedef struct {
    const char *source;
    const char *const *flags; /* for the device's compiler, and then NULL */
    size_t grid[3], block[3];
    hosted_arguments arguments;
    uint32_t zeroed; /* a bit for each output that is cleared before each launch */
} hosted_kernel;

#endif
