/* What the steps of the ladder share. Each multiplies plain row-major f32 matrices, and a step may
 * call the one that it builds on. */
#ifndef VARIANTS_MATMUL_LADDER_H
#define VARIANTS_MATMUL_LADDER_H

#include "variants/counts.h"
#include "variants/simd/isa.h"

/* c[m][n] = a[m][k] b[k][n] */
typedef void ladder_step(const tb_call *call, size_t m, size_t n, size_t k, const float *a,
                         const float *b, float *c);

/* Calls `multiply` for each product of the batch. */
static inline tb_status for_each_product(const tb_call *call, ladder_step *multiply)
{
    const tb_tensor *a = &call->in[0], *b = &call->in[1], *c = &call->out;
    int batch_axes = c->axes - 2;
    size_t m = c->shape[batch_axes], n = c->shape[batch_axes + 1], k = a->shape[batch_axes + 1];
    for (size_t i = 0, elements = tb_elements(c); i * m * n < elements; i++)
        multiply(call, m, n, k, tb_locate(a, batch_axes, i), tb_locate(b, batch_axes, i),
                 tb_locate(c, batch_axes, i));
    return TB_OK;
}

ladder_step reorder_multiply;

/* The steps in vector/ are compiled once for each instruction set. They cut B into tiles of TILE x
 * TILE. A patch is the part of C that is held in registers: it has PATCH_ROWS rows, and on every
 * instruction set its width divides STRIP_UNIT. */
enum { TILE = 256, PATCH_ROWS = 6, STRIP_UNIT = 64 };

/* c[rows][columns] += a[rows][depth] b[depth][columns]. A pitch is the distance between rows. */
typedef struct {
    size_t rows, columns, depth;
    const float *a, *b;
    float *c;
    size_t a_pitch, b_pitch, c_pitch;
} patch;

typedef void patch_adder(const patch *self);
SIMD_DECLARE(patch_adder, registers_add_patch);

/* As a ladder_step, but only for the columns of C from `first` to `end`. */
typedef void band_step(size_t first, size_t end, size_t m, size_t n, size_t k, const float *a,
                       const float *b, float *c);
SIMD_DECLARE(band_step, packed_multiply_band);

#endif
