/* The shape of a tiled product: what the parameters ask for, or the best for the problem. */
#ifndef VARIANTS_GPU_TILING_H
#define VARIANTS_GPU_TILING_H

#include "variants/gpu/launches.h"

/* In the order of gpu_tiling's fields. */
#define GPU_TILING_PARAMS                                                                          \
    .params = {                                                                                    \
        {"tile_m", "rows of a group's tile; 0 chooses", 0, 0, 512},                                \
        {"tile_n", "columns of a group's tile; 0 chooses", 0, 0, 512},                             \
        {"tile_k", "depth of a step; 0 chooses", 0, 0, 256},                                       \
        {"item_m", "rows in a work-item's registers; 0 chooses", 0, 0, 16},                        \
        {"item_n", "columns in a work-item's registers; 0 chooses", 0, 0, 32},                     \
        {"slices", "work-items that split the depth; 0 chooses", 0, 0, 64},                        \
        {"stages", "1 copies and then multiplies, 2 overlaps them; 0 chooses", 0, 0, 2},           \
    }

typedef struct {
    size_t tile_m, tile_n, tile_k, item_m, item_n, slices, stages;
    size_t chunk;
} gpu_tiling;

tb_status gpu_choose_tiling(tb_call *call, const gpu_device *device, const gpu_product *product,
                            size_t matrices, gpu_tiling *tiling);

static inline size_t gpu_tiling_group(const gpu_tiling *tiling)
{
    return tiling->tile_m / tiling->item_m * (tiling->tile_n / tiling->item_n) * tiling->slices;
}

#endif
