/* What the host tells a kernel. Both compile this file, and `long` has 64 bits for both.
 * Positions and strides count elements, from the start of the buffer. */
#ifndef VARIANTS_GPU_KERNELS_ARGUMENTS_H
#define VARIANTS_GPU_KERNELS_ARGUMENTS_H

/* A number in the arithmetic's type. */
typedef union {
    float f32;
#if !defined(HAS_F64) || HAS_F64
    double f64;
#endif
    unsigned long bits;
} gpu_number;

/* ---- matmul and dense ---------------------------------------------------------------------- */

typedef struct {
    long start, row_stride, column_stride;
    long packed; /* its rows are whole, aligned chunks */
} gpu_matrix;

/* B is given transposed, so that both factors have their depth along a row. */
typedef struct {
    int m, n, k;
    unsigned tiles_across, tiles; /* in one matrix of the output */
    gpu_matrix a, b, bias, addend, partial, out;
} gpu_product;

/* How far one product of a batch lies from the first. */
typedef struct {
    long a, b, out;
} gpu_shift;

/* ---- add, sum and pairwise ----------------------------------------------------------------- */

typedef struct {
    long length, stride;
} gpu_axis;

typedef struct {
    long start;
    gpu_number scale;
    int type;
    int alike;         /* how many operands, from this one on, have its type and strides */
    gpu_axis axis[32]; /* the columns first; the others make up the rows */
} gpu_operand;

typedef struct {
    unsigned long columns;
    unsigned rows;
    int axes;
    int width_log2;        /* of the work-items that a group lays along a row */
    unsigned tiles_across; /* groups along a row */

    int first, end; /* sum: the operands to add */
    int accumulate; /* sum: add into the output */
    int last;       /* sum: no launch follows */

    int predicate; /* pairwise */
    int has_falsy; /* pairwise: the operands' type can hold it */
    gpu_number eps, falsy;
} gpu_walk;

/* ---- Ceilings ------------------------------------------------------------------------------ */

typedef struct {
    unsigned turns, groups;
    float factor;
} gpu_probe;

#endif
