/* Plans how add, sum and pairwise go over their operands: the host's half of kernels/walk.cl. */
#ifndef VARIANTS_GPU_WALK_H
#define VARIANTS_GPU_WALK_H

#include "variants/gpu/launches.h"

#define GPU_GROUP_PARAM                                                                            \
    {                                                                                              \
        "group", "work-items in a group, a power of two; 0 chooses", 0, 0, 1024                    \
    }
#define GPU_CHUNK_PARAM                                                                            \
    {                                                                                              \
        "chunk", "elements for each work-item, a power of two; 0 chooses", 0, 0, 16                \
    }

typedef struct {
    gpu_basics basics;
    bool packed;           /* every operand's rows are aligned and unbroken, or one value */
    unsigned dtypes;       /* of all the operands, with bool as u8 */
    gpu_operand *operands; /* the output, and then the inputs */
    int table;             /* the buffer that they reach the device in */
} gpu_walker;

/* Chooses the basics, heeding the two parameters above, and describes the placed operands. */
tb_status gpu_walk_start(tb_call *call, gpu_plan *plan, gpu_walker *walker);

/* A launch, but for its name and buffers, in which `teams` work-items share each chunk. */
gpu_launch gpu_walk_launch(const tb_call *call, const gpu_walker *walker, size_t teams);

/* Starts the source, with the components that all three ops use. */
void gpu_walk_compose(const tb_call *call, gpu_plan *plan, const gpu_walker *walker);

/* The whole plan of an op with two inputs, but for its `combine`, which `compose` adds. */
tb_status gpu_plan_binary(tb_call *call, gpu_plan *plan,
                          void (*compose)(const tb_call *, gpu_plan *, unsigned dtypes));

#endif
