/* All that the rest of variants/gpu asks of a driver. OpenCL and CUDA each answer it in one file.
 */
#ifndef VARIANTS_GPU_DEVICE_H
#define VARIANTS_GPU_DEVICE_H

#include "variants/gpu/kernels/arguments.h"
#include "variants/hosted.h"
#include "variants/library.h"
#include "variants/tbench.h"

enum { GPU_MAX_DEVICES = 64, GPU_MAX_ARGUMENTS = 8 };

typedef struct gpu_api gpu_api;
typedef struct gpu_program gpu_program;

/* One for each device of an API, for as long as the process lives. */
typedef struct {
    const gpu_api *api;
    tb_device facts;
    size_t units; /* multiprocessors, or cores */
    size_t group_limit, local_bytes, buffer_limit;
    size_t cpu_vector_bytes; /* 0 unless the device is a CPU */
    bool has_f64, shuns_inlining;
    int architecture; /* CUDA's compute capability: 90 for sm_90 */
    int cuda_major;   /* the newest CUDA that the driver supports */

    void *id, *context, *queue; /* the driver's own */
    gpu_program *programs;      /* all that have been built for it */
} gpu_device;

/* One of the arguments of a user's kernel: a part of a buffer, or else a number. */
typedef struct {
    void *buffer;
    int buffer_number; /* in the plan */
    size_t offset, bytes;
    double number;
    void *part; /* the driver's own */
} gpu_argument;

/* The project's kernels take some buffers, and then one struct by value. A user's has `arguments`.
 */
typedef struct {
    const char *name;
    size_t groups, group_size;
    size_t grid[3], block[3]; /* the same by axes; zeros where there is only one */
    int buffers[GPU_MAX_ARGUMENTS], buffer_count; /* as the plan numbers them */
    union {
        gpu_product product;
        gpu_walk walk;
        gpu_probe probe;
    } scalars;
    size_t scalar_bytes;
    gpu_argument arguments[HOSTED_MOST_ARGUMENTS];
    size_t argument_count;

    void *memory[GPU_MAX_ARGUMENTS], *kernel; /* the driver's own */
} gpu_launch;

struct gpu_api {
    tb_device_api common;
    const char *dialect; /* the component that every source starts with */

    /* Loads the driver, and answers with call->device and its limits. */
    tb_status (*find)(tb_call *call, gpu_device **device);
    /* Gives it a context and a queue, which all that follows needs. */
    tb_status (*connect)(tb_call *call, gpu_device *device);

    tb_status (*load_compiler)(tb_call *call,
                               const gpu_device *device); /* NULL where the driver has one */
    tb_status (*build)(tb_call *call, gpu_device *device, const char *source,
                       const char *const *flags, void **program);
    tb_status (*bind)(tb_call *call, void *program, gpu_launch *launch);
    void (*unbind)(gpu_launch *launch); /* likewise optional */

    tb_status (*allocate)(tb_call *call, gpu_device *device, size_t bytes, void **memory);
    void (*free)(void *memory);
    /* These two block. */
    tb_status (*write)(tb_call *call, gpu_device *device, void *memory, size_t offset, size_t bytes,
                       const void *from);
    tb_status (*read)(tb_call *call, gpu_device *device, void *memory, size_t offset, size_t bytes,
                      void *to);

    tb_status (*enqueue)(tb_call *call, gpu_device *device, gpu_launch *launch);
    tb_status (*wait)(tb_call *call, gpu_device *device);
};

extern const gpu_api gpu_opencl, gpu_cuda;

/* Opens and binds a driver. --library is for a variant's own library, so it does not apply. */
tb_status gpu_load_driver(tb_call *call, const char *soname, const char *how_to_get,
                          const library_symbol *symbols);

/* Finds and connects call->device, and names it in call->impl. */
tb_status gpu_open(tb_call *call, const gpu_api *api, gpu_device **device);

/* Builds a source once for each device and process. `flags` is NULL, or ends with that. */
tb_status gpu_build(tb_call *call, gpu_device *device, const char *source, const char *const *flags,
                    void **program);

static inline size_t gpu_grid_length(const gpu_launch *launch, int axis)
{
    return launch->grid[0] ? launch->grid[axis] : axis ? 1 : launch->groups;
}

static inline size_t gpu_block_length(const gpu_launch *launch, int axis)
{
    return launch->block[0] ? launch->block[axis] : axis ? 1 : launch->group_size;
}

/* Gives up with the first error in a compiler's log. */
tb_status gpu_fail_to_build(tb_call *call, const char *log);

static inline tb_status gpu_out_of_memory(tb_call *call)
{
    tb_fail(call, TB_ERROR, "out of memory");
    return TB_ERROR; /* where an analyser sees it */
}

/* tb_device_api's hook. */
tb_status gpu_describe(tb_call *call, const gpu_api *api, bool measure_ceilings, tb_device *facts);

#endif
