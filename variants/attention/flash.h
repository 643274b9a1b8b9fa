/* Attention without the score matrix: the keys pass by in blocks, and the softmax is carried from
 * each to the next. A task is some rows of Q that share a head of K and V.
 *
 *     fast.c    plans, and hands the tasks to threads
 *     panels.c  tasks of many rows, as in a prompt
 *     decode.c  tasks of a few rows, as in decoding, whose keys may be split among threads too
 *     flash.c   reads and writes operands of any type and layout */
#ifndef VARIANTS_ATTENTION_FLASH_H
#define VARIANTS_ATTENTION_FLASH_H

#include <stdatomic.h>

#include "variants/attention/kernels.h"
#include "variants/attention/problem.h"
#include "variants/counts.h"

#define SCORE_TO_POWER 1.44269504F /* log2(e) */

typedef struct {
    const tb_call *call;
    const attention_kernels *kernels;
    attention_problem size;
    size_t padded_depth; /* whole vectors */
    size_t group_rows;   /* that share a head of K and V */
    size_t task_rows, tasks_per_head, tasks;
    bool uses_panels;
    int threads;

    float *buffers;
    size_t thread_floats;
    query_row *parts; /* without panels: for each task, its rows' softmaxes so far */
    _Alignas(64) atomic_size_t next_task;
} flash_plan;

/* Copy rows between an operand and a buffer of floats whose rows are `padded_depth` apart. Rows are
 * numbered across all the heads. */
void flash_read_rows(const flash_plan *plan, size_t input, size_t first, size_t count, float *to);
void flash_write_rows(const flash_plan *plan, size_t first, size_t count, const float *from);

/* The keys from `first` up to `end`, or a block's worth of them. They are copied to `buffer`, which
 * has room for flash_block_floats(), unless they are rows of floats already. */
key_block flash_block(const flash_plan *plan, size_t head, size_t first, size_t end, float *buffer);

/* `count` keys from the streams that start at the keys `firsts`. They are copied to `buffer` only
 * if their elements are not adjacent. */
key_streams flash_streams(const flash_plan *plan, size_t head, const size_t firsts[KEY_STREAMS],
                          size_t count, float *buffer);

static inline size_t flash_block_floats(const flash_plan *plan)
{
    return 2 * (size_t)MOST_BLOCK_KEYS * plan->padded_depth;
}

/* Each sets the plan's task_rows, tasks_per_head and thread_floats. decode_plan also
 * allocates `parts`, and returns false when out of memory. */
void panels_plan(flash_plan *plan, size_t threads);
bool decode_plan(flash_plan *plan, size_t threads);

void panels_run_task(const flash_plan *plan, size_t task, float *buffer);
void decode_run_task(const flash_plan *plan, size_t task, float *buffer);
void decode_merge_parts(const flash_plan *plan); /* after all the tasks */

#endif
