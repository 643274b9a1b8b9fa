#include "variants/gpu/tiling.h"

#include <math.h>

/* For f32. `speed` is the tiling's rate on a large product, against the best one's, on an H200.
 * Those of the 32x64 tile and the thin ones are estimated from smaller products. */
typedef struct {
    gpu_tiling tiling;
    double speed;
} candidate;

static const candidate gpu_candidates[] = {
    {{64, 64, 16, 4, 4, 1, 2, 4}, 0.81}, {{128, 128, 8, 8, 16, 1, 2, 4}, 1},
    {{64, 128, 16, 8, 8, 1, 2, 4}, 1},   {{32, 64, 32, 4, 8, 4, 2, 4}, 0.76},
    {{32, 32, 32, 4, 4, 4, 2, 4}, 0.69}, {{16, 16, 64, 4, 4, 16, 2, 4}, 0.42},
    {{4, 32, 128, 4, 4, 32, 2, 4}, 0.2}, {{32, 4, 128, 4, 4, 32, 2, 4}, 0.2},
};

/* A CPU runs a group's work-items one after another, each on its vector registers. */
static gpu_tiling cpu_tiling(const gpu_device *device)
{
    size_t lanes = device->cpu_vector_bytes / sizeof(float);
    return (gpu_tiling){64, 64, 64, 4, 2 * lanes, 1, 1, lanes};
}

/* As kernels/multiply_*.cl lay it out, at most. */
static size_t local_bytes(const gpu_tiling *tiling, size_t real_size)
{
    size_t chunks =
        gpu_divide_up(tiling->tile_m, tiling->chunk) + tiling->tile_n / tiling->chunk + 2;
    size_t panels = tiling->stages * tiling->tile_k * chunks * tiling->chunk;
    size_t slices = tiling->slices > 1 ? tiling->slices * tiling->tile_m * tiling->tile_n : 0;
    return (panels > slices ? panels : slices) * real_size;
}

/* The nearest tiling that suits the type and the device's limits. */
static gpu_tiling fit(gpu_tiling tiling, const gpu_device *device, size_t real_size)
{
    if (real_size == sizeof(double) && tiling.chunk > 1) {
        tiling.chunk /= 2;
        tiling.item_n /= 2;
        tiling.tile_n /= 2;
    }
    while (local_bytes(&tiling, real_size) > device->local_bytes && tiling.tile_k > 1) {
        tiling.tile_k /= 2;
        tiling.slices = gpu_divide_up(tiling.slices, 2);
    }
    while (gpu_tiling_group(&tiling) > device->group_limit) {
        if (tiling.slices > 1)
            tiling.slices /= 2;
        else if (tiling.tile_m > tiling.item_m)
            tiling.tile_m /= 2;
        else
            tiling.tile_n /= 2;
    }
    return tiling;
}

/* Large tiles compute fastest, but small ones waste less at the edges and fill more units. */
static gpu_tiling best_for(const gpu_device *device, const gpu_product *product, size_t matrices,
                           size_t real_size)
{
    gpu_tiling best = {0};
    double least = INFINITY;
    for (size_t i = 0; i < sizeof gpu_candidates / sizeof *gpu_candidates; i++) {
        gpu_tiling tiling = fit(gpu_candidates[i].tiling, device, real_size);
        size_t tiles = matrices * gpu_divide_up((size_t)product->m, tiling.tile_m) *
                       gpu_divide_up((size_t)product->n, tiling.tile_n);
        size_t depth = (gpu_divide_up((size_t)product->k, tiling.tile_k) + 1) * tiling.tile_k;
        double time = (double)gpu_divide_up(tiles, device->units) *
                      (double)(tiling.tile_m * tiling.tile_n * depth) / gpu_candidates[i].speed;
        if (time < least) {
            least = time;
            best = tiling;
        }
    }
    return best;
}

static tb_status check_tiling(tb_call *call, const gpu_device *device, const gpu_tiling *tiling,
                              size_t real_size)
{
    if (tiling->tile_m % tiling->item_m || tiling->tile_n % tiling->item_n)
        return tb_fail(call, TB_UNSUPPORTED, "a tile of %zux%zu does not divide into %zux%zu items",
                       tiling->tile_m, tiling->tile_n, tiling->item_m, tiling->item_n);
    if (tiling->tile_k % tiling->slices)
        return tb_fail(call, TB_UNSUPPORTED, "a depth of %zu does not divide into %zu slices",
                       tiling->tile_k, tiling->slices);
    if (tiling->slices > 1 && tiling->stages == 1)
        return tb_fail(call, TB_UNSUPPORTED, "slices need stages=2");
    size_t bytes = local_bytes(tiling, real_size);
    if (bytes > device->local_bytes)
        return tb_fail(call, TB_UNSUPPORTED, "needs %zu bytes of local memory; the device has %zu",
                       bytes, device->local_bytes);
    return TB_OK;
}

tb_status gpu_choose_tiling(tb_call *call, const gpu_device *device, const gpu_product *product,
                            size_t matrices, gpu_tiling *tiling)
{
    size_t real_size = tb_size_of(gpu_real_type(call));
    /* Parameters alter one fixed tiling, so that they mean the same at every size. */
    *tiling = fit(device->cpu_vector_bytes ? cpu_tiling(device) : gpu_candidates[0].tiling, device,
                  real_size);
    size_t *fields[] = {&tiling->tile_m, &tiling->tile_n, &tiling->tile_k, &tiling->item_m,
                        &tiling->item_n, &tiling->slices, &tiling->stages};
    bool asked = false;
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        asked |= call->params[i] > 0;
        if (call->params[i] > 0)
            *fields[i] = (size_t)call->params[i];
    }
    if (!asked && !device->cpu_vector_bytes)
        *tiling = best_for(device, product, matrices, real_size);
    while (tiling->item_n % tiling->chunk)
        tiling->chunk /= 2;
    return check_tiling(call, device, tiling, real_size);
}
