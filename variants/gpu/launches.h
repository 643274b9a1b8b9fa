/* What a problem needs of a device, as plain data: a source, buffers and launches. Writing a plan
 * calls no driver, so each op has one planner for every API. */
#ifndef VARIANTS_GPU_LAUNCHES_H
#define VARIANTS_GPU_LAUNCHES_H

#include "variants/gpu/composer.h"

enum {
    GPU_NO_BUFFER = 0, /* reaches a kernel as a null pointer */
    GPU_MAX_BUFFERS = HOSTED_MOST_ARGUMENTS,
    GPU_MAX_LAUNCHES = 64,
    GPU_MARGIN = 4096,
};

typedef struct {
    size_t bytes;
    void *table; /* what the planner wants in it, or NULL */
    void *memory;
} gpu_buffer;

/* The part of a buffer that holds an operand, laid out as on the host, between two margins. */
typedef struct {
    int buffer;
    size_t offset, bytes;
    long start; /* of element [0, ..., 0], in elements from the buffer's own start */
} gpu_region;

typedef struct {
    gpu_device *device;
    const void *given; /* what call->state held before it held this */
    gpu_source source;
    char *finished_source;    /* in place of that, for a user's kernel */
    const char *const *flags; /* for the compiler, or NULL */
    size_t margin;
    gpu_buffer buffers[GPU_MAX_BUFFERS];
    int buffer_count;
    gpu_region in[TB_MAX_INPUTS], outs[GPU_MAX_BUFFERS];
    gpu_region scratch; /* results on their way from one launch to the next */
    gpu_launch launches[GPU_MAX_LAUNCHES];
    int launch_count;
} gpu_plan;

typedef tb_status gpu_planner(tb_call *call, gpu_plan *plan);

gpu_plan *gpu_plan_create(gpu_device *device); /* NULL when out of memory */
void gpu_plan_free(gpu_plan *plan);

/* A call that a variant has made up may have only `out`. */
static inline size_t gpu_output_count(const tb_call *call)
{
    return call->outputs ? call->outputs : 1;
}

static inline const tb_tensor *gpu_output(const tb_call *call, size_t index)
{
    return index ? &call->outs[index] : &call->out;
}

/* Gives each operand a buffer of its own, or else all the inputs one between them. */
void gpu_place_operands(gpu_plan *plan, const tb_call *call, bool share_inputs);
void gpu_place_scratch(gpu_plan *plan, tb_dtype dtype, size_t elements);

/* Zeroed memory to fill in, which reaches the device as *buffer; or NULL. */
void *gpu_add_table(gpu_plan *plan, size_t count, size_t size, int *buffer);

#define GPU_BUFFERS(...) ((const int[]){__VA_ARGS__, -1})
void gpu_add_launch(gpu_plan *plan, gpu_launch launch, const char *name, const int *buffers);

/* How many elements one matrix of a batch lies from the first. */
long gpu_batch_shift(const tb_tensor *tensor, size_t matrix);

/* Adds to the description of what really runs. */
__attribute__((format(printf, 2, 3))) void gpu_add_impl(tb_call *call, const char *format, ...);

static inline size_t gpu_divide_up(size_t count, size_t part)
{
    return (count + part - 1) / part;
}

#endif
