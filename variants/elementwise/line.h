/* Elements at a constant step, for the variants that are plain loops. */
#ifndef VARIANTS_ELEMENTWISE_LINE_H
#define VARIANTS_ELEMENTWISE_LINE_H

#include "variants/tbench.h"

typedef struct {
    char *data;
    ptrdiff_t stride, size; /* as in a tb_tensor, and an element's bytes */
} line;

static inline void *line_at(line along, size_t index)
{
    return along.data + (ptrdiff_t)index * along.stride * along.size;
}

/* The length of the last axis. */
static inline size_t line_length(const tb_tensor *tensor)
{
    return tensor->axes ? tensor->shape[tensor->axes - 1] : 1;
}

static inline ptrdiff_t line_stride(const tb_tensor *tensor)
{
    return tensor->axes ? tensor->stride[tensor->axes - 1] : 0;
}

/* Along the last axis, from the element that is `first` in row-major order. */
static inline line line_from(const tb_tensor *tensor, size_t first)
{
    return (line){tb_locate(tensor, tensor->axes, first), line_stride(tensor),
                  (ptrdiff_t)tb_size_of(tensor->dtype)};
}

/* line_at for f32. With the size a constant, the compiler can vectorise the case of stride 1. */
static inline float *line_f32(line along, size_t index)
{
    return (float *)along.data + (ptrdiff_t)index * along.stride;
}

#endif
