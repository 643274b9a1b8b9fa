/* Moving elements between an operand and its staging buffer; see vector/copy.c. */
#ifndef VARIANTS_ELEMENTWISE_COPY_H
#define VARIANTS_ELEMENTWISE_COPY_H

#include "variants/simd/isa.h"

typedef struct {
    char *data;
    ptrdiff_t step, pitch; /* bytes to the next column, and to the next row */
} grid;

/* Where one element of a tile lies in the operand, and its number in the buffer. */
typedef struct {
    ptrdiff_t offset;
    size_t index;
} table_entry;

typedef struct {
    table_entry *entries;
    size_t length;
} table;

/* A copy `loads` the buffer from the operand, or else stores it there. `size` is an element's. */
typedef struct {
    void (*copy)(grid buffer, grid operand, size_t columns, size_t rows, bool loads,
                 ptrdiff_t size);
    /* Of the buffer's first `count` elements. */
    void (*copy_by_table)(char *buffer, char *operand, table places, size_t count, bool loads,
                          ptrdiff_t size);
    void (*fence)(void); /* completes streamed stores */
} copy_kernels;

SIMD_DECLARE(const copy_kernels, copy_kernels);

#endif
