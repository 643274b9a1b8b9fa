/* How walk.c is to walk an index space. A tile is some columns (axis 0) of some rows (axis 1). */
#ifndef VARIANTS_ELEMENTWISE_PLAN_H
#define VARIANTS_ELEMENTWISE_PLAN_H

#include "variants/counts.h"
#include "variants/elementwise/copy.h"
#include "variants/elementwise/rows.h"
#include "variants/elementwise/space.h"
#include "variants/shares.h"

enum { SMALL_TILE = 256 }; /* elements, below which the work on a tile is mostly overhead */

typedef struct {
    bool staged;     /* goes through a buffer, because its tiles are not plain runs */
    bool is_scalar;  /* one element stands for a whole row, and is not staged */
    ptrdiff_t pitch; /* bytes from row to row, as the kernel sees them */
    table places;    /* each element's offset, where two strides cannot describe a tile */
} plan_operand;

/* A thread's buffers: one for each input of a batch, and then these. */
enum { OUTPUT_BUFFER = ROWS_BATCH, CARRY_BUFFER, BUFFERS };

typedef struct {
    rows_kernel *kernel;
    const copy_kernels *copier;
    index_space *space;
    size_t extent[TB_MAX_AXES]; /* of a tile, along each axis */
    size_t tiles;
    bool one_run;       /* each row of a tile goes on where the last one ended, in every operand */
    bool one_plain_run; /* the whole problem is one run, with nothing staged or streamed */
    bool stream, prefetches;
    size_t weave_parts, scalar; /* as in a rows_run */
    int threads;
    shares *shares; /* of the tiles, if there are several threads */
    char *buffers;
    size_t thread_bytes, buffer_offset[BUFFERS];
    plan_operand operands[];
} rows_plan;

#endif
