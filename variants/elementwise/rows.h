/* The iterator behind the elementwise ops. Whatever the strides, a kernel sees only plain runs,
 * which are elements that are adjacent in memory.
 *
 *     space.c    merges axes
 *     staging.c  chooses the operands that are copied through buffers
 *     tiling.c   cuts the space into tiles that fit a cache
 *     walk.c     shares the tiles among threads, makes those copies, and calls the kernel
 *
 * A variant calls rows_prepare from its `prepare`, and has rows_walk for its `run`. */
#ifndef VARIANTS_ELEMENTWISE_ROWS_H
#define VARIANTS_ELEMENTWISE_ROWS_H

#include "variants/tbench.h"

enum {
    ROWS_BATCH = 8,       /* inputs at a time: prefetchers follow only so many streams */
    ROWS_LINE = 64,       /* bytes in a cache line, and in the widest vector */
    ROWS_GAPPED_COST = 8, /* how much longer elements with gaps take than a plain run */
};

/* `length` adjacent elements of the inputs from `first` on, and of the output. When there are more
 * inputs than one batch, the same elements come once for each batch, in order. */
typedef struct {
    const char *in[ROWS_BATCH];
    size_t first, inputs;
    size_t scalar; /* for a `scalar_kernel`: the input that is one element for the whole run */
    char *out;
    char *carry; /* room for `length` doubles, kept from one batch to the next */
    size_t length;
    bool stream;     /* write past the caches; `out` and `length` are then multiples of ROWS_LINE */
    bool prefetches; /* if it streams: whether a sum prefetches its inputs... */
    size_t weave_parts; /* ...and how many parts take turns, as weave.h tells */
} rows_run;

typedef void rows_kernel(const tb_call *call, const rows_run *run);

/* How to write the output of a problem that crowds the last cache. */
typedef enum { ROWS_CACHED, ROWS_STREAMED } rows_stores;

typedef struct {
    rows_kernel *kernel;
    size_t inputs; /* how many of the call's inputs it reads */
    rows_stores stores;
    rows_kernel *scalar_kernel; /* optional; spares staging an input that is broadcast along runs */
    size_t shortest_run; /* in elements; shorter rows cost the kernel more than joining them does */
} rows_job;

tb_status rows_prepare(tb_call *call, rows_job job);
tb_status rows_walk(tb_call *call);

/* How many of call->threads are worth waking to move so many bytes. */
int rows_threads(const tb_call *call, size_t bytes);

#endif
