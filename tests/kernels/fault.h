/* For kernels that are right unless the environment variable FAULT names a mistake to make.
 * tests/cli/planted_faults.bats finds the names by searching these files for the macro. */
#ifndef TESTS_KERNELS_FAULT_H
#define TESTS_KERNELS_FAULT_H

#include <stdlib.h>

#include "variants/element.h"

static inline int fault_is(const char *name)
{
    const char *chosen = getenv("FAULT");
    return chosen && strcmp(chosen, name) == 0;
}

#define FAULT(name)                                                                                \
    __extension__({                                                                                \
        static int chosen = -1;                                                                    \
        chosen < 0 ? chosen = fault_is(name) : chosen;                                             \
    })

static inline void *element_at(const tb_tensor *tensor, size_t index)
{
    return tb_locate(tensor, tensor->axes, index);
}

static inline double load_at(const tb_tensor *tensor, size_t index)
{
    return element_load(element_at(tensor, index), tensor->dtype);
}

#endif
