/* Moving elements between an operand and its staging buffer; see variants/simd/copy.c. */
#ifndef VARIANTS_ROWS_COPY_H
#define VARIANTS_ROWS_COPY_H

#include "variants/simd/isa.h"

typedef struct {
    char *data;
    ptrdiff_t step, pitch; /* bytes to the next column, and to the next row */
} grid;

/* `size` is an element's: 1, 2, 4 or 8. */
typedef struct {
    void (*copy)(grid to, grid from, size_t columns, size_t rows, ptrdiff_t size);
    /* Element i of `packed` is the one at spread + offsets[i]. */
    void (*gather)(char *packed, const char *spread, const ptrdiff_t *offsets, size_t count,
                   ptrdiff_t size);
    void (*scatter)(char *spread, const char *packed, const ptrdiff_t *offsets, size_t count,
                    ptrdiff_t size);
    void (*fence)(void); /* completes streamed stores */
} copy_kernels;

SIMD_DECLARE(const copy_kernels, copy_kernels);

#endif
