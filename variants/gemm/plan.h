/* How a product will be computed: all that can be decided from its shapes and the machine. */
#ifndef VARIANTS_GEMM_PLAN_H
#define VARIANTS_GEMM_PLAN_H

#include "variants/gemm/problem.h"

typedef enum {
    GEMM_PACKED,   /* B is copied into L2 a block at a time, and all of A's rows pass over it */
    GEMM_DIRECT,   /* a copy would not pay, so the same tiles read B in place */
    GEMM_STREAMED, /* A has few rows, and B is read once, row after row */
    GEMM_DOTS,     /* likewise, column after column */
} gemm_strategy;

typedef struct {
    size_t m, n, k;
} gemm_sizes;

typedef struct {
    const gemm_kernels *kernels;
    gemm_problem problem;
    bool swapped; /* the problem is the transpose of the one asked for: C' = B' A' */
    gemm_strategy strategy;
    gemm_multiply *multiply;
    gemm_reach reach;

    bool copies_a;  /* to give the kernel real, contiguous rows */
    bool stages_c;  /* for the same reason, the sums build up in a buffer */
    bool finishes;  /* a task's sums need the epilogue kernel to become output */
    bool adds_bias; /* or else the tiles apply the epilogue themselves */
    bool peels;     /* B's last rows are a block of their own, so only their edge is packed */
    bool is_tiny;   /* each product of the batch is one call of the kernel, on one thread */

    int threads;
    gemm_sizes parts; /* the pieces that each axis is cut into; one of each makes a task */
    gemm_sizes task;  /* the largest task */
    size_t tasks, tasks_per_claim;
    size_t depth; /* steps of k in a block; the last takes in a remainder of less than a vector */
    size_t band;  /* rows of a block that are copied, multiplied and finished together */
} gemm_plan;

#endif
