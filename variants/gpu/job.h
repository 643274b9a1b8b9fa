/* Carries out a plan on its device. These are the hooks of every device variant, and call->state is
 * the plan. */
#ifndef VARIANTS_GPU_JOB_H
#define VARIANTS_GPU_JOB_H

#include "variants/gpu/launches.h"

tb_status gpu_load(tb_call *call, const gpu_api *api);
tb_status gpu_prepare(tb_call *call, const gpu_api *api, gpu_planner *planner);
tb_hook gpu_load_opencl, gpu_load_cuda, gpu_upload, gpu_run, gpu_wait, gpu_download, gpu_release;

/* The hooks that a peer shares with the project's own variants. */
#define GPU_SHARED_HOOKS                                                                           \
    .upload = gpu_upload, .wait = gpu_wait, .download = gpu_download, .release = gpu_release

#define GPU_VARIANT(api, op_name, suffix, place, planner, ...)                                     \
    static tb_status api##_##op_name##_##planner(tb_call *call)                                    \
    {                                                                                              \
        return gpu_prepare(call, &gpu_##api, planner);                                             \
    }                                                                                              \
    static const tb_variant api##_##op_name##_##planner##_variant = {                              \
        .op = #op_name,                                                                            \
        .name = #api suffix,                                                                       \
        .order = (place),                                                                          \
        .device = &gpu_##api.common,                                                               \
        .features = TB_STRIDED,                                                                    \
        .load = gpu_load_##api,                                                                    \
        .prepare = api##_##op_name##_##planner,                                                    \
        .run = gpu_run,                                                                            \
        GPU_SHARED_HOOKS,                                                                          \
        __VA_ARGS__};                                                                              \
    TB_REGISTER(api##_##op_name##_##planner##_variant)

/* Registers a planner as "opencl" and as "cuda", each with the suffix. `rank` orders an op's
 * planners, and the rest are tb_variant's own fields. */
#define GPU_VARIANTS(op_name, suffix, rank, planner, ...)                                          \
    GPU_VARIANT(opencl, op_name, suffix, 60 + (rank), planner, __VA_ARGS__)                        \
    GPU_VARIANT(cuda, op_name, suffix, 70 + (rank), planner, __VA_ARGS__)

#endif
