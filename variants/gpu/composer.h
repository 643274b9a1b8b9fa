/* Builds one source from the components in kernels/, which travel inside the binary. A component is
 * OpenCL C in which `$name` stands for a word, usually a type, so it can be included once for each.
 * A failure is remembered, and reported by gpu_source_finish. */
#ifndef VARIANTS_GPU_COMPOSER_H
#define VARIANTS_GPU_COMPOSER_H

#include "variants/gpu/device.h"

enum {
    GPU_MAX_WORDS = 16,
    GPU_WIDEST_LOAD = 16,  /* bytes that a GPU moves to a work-item in one instruction */
    GPU_WIDEST_CHUNK = 64, /* bytes */
};

typedef struct {
    FILE *stream;
    char *text;
    size_t length;
    size_t chunk;
    const char *fault;
    struct {
        const char *name;
        char value[TB_MAX_TEXT];
    } words[GPU_MAX_WORDS];
} gpu_source;

/* What every component may take for granted. */
typedef struct {
    tb_dtype real; /* the arithmetic's type */
    size_t chunk;  /* elements that move and compute together: 1, 2, 4, 8 or 16 */
    size_t group;  /* work-items in a group */
} gpu_basics;

void gpu_source_start(gpu_source *source, const gpu_device *device, gpu_basics basics);
tb_status gpu_source_finish(gpu_source *source, tb_call *call);
void gpu_source_free(gpu_source *source);

__attribute__((format(printf, 2, 3))) void gpu_print(gpu_source *source, const char *format, ...);
void gpu_define(gpu_source *source, const char *name, size_t value);

/* Gives `$name` its meaning in the components that follow. */
__attribute__((format(printf, 3, 4))) void gpu_let(gpu_source *source, const char *name,
                                                   const char *format, ...);
void gpu_include(gpu_source *source, const char *component);
/* Once for each of a set of types, as `$type`. `$bytes` is then the size of its chunk, and
 * `$register` the type that holds it in a register. */
void gpu_include_each(gpu_source *source, const char *component, unsigned dtypes);

const char *gpu_type_name(tb_dtype dtype);

/* f64 if any operand is, and otherwise f32. */
tb_dtype gpu_real_type(const tb_call *call);
gpu_number gpu_real_number(tb_dtype real, double value);

#endif
