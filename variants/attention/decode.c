/* Tasks of a few rows. Where the heads alone would leave threads idle, each head's keys are cut
 * into parts, whose softmaxes are merged at the end. */
#include "variants/attention/flash.h"

enum { LEAST_PART_KEYS = 256, LINE_FLOATS = 16 };

bool decode_plan(flash_plan *plan, size_t threads)
{
    const tb_machine *machine = plan->call->machine;
    size_t heads = plan->size.kv_heads, rows = plan->group_rows, parts = 1;
    while (heads * parts % threads != 0 && heads * parts < 8 * threads &&
           plan->size.keys / (parts + 1) >= LEAST_PART_KEYS)
        parts++;
    plan->task_rows = rows;
    plan->tasks_per_head = parts;
    /* L1 must hold a block of K, one of V, and the next block of K while that is prefetched. */
    size_t fitting = machine->l1 / (4 * plan->padded_depth * sizeof(float));
    plan->block_keys = smaller(larger(fitting / 16 * 16, 16), MOST_BLOCK_KEYS);
    plan->thread_floats = flash_block_floats(plan) + rows * plan->padded_depth;

    size_t count = heads * parts * rows, pitch = round_up(plan->padded_depth, LINE_FLOATS);
    float *sums = machine->scratch(count * pitch * sizeof *sums);
    plan->parts = machine->scratch(count * sizeof *plan->parts);
    for (size_t i = 0; sums && plan->parts && i < count; i++)
        plan->parts[i] = (query_row){.depth = plan->size.depth, .sums = sums + i * pitch};
    return sums && plan->parts;
}

void decode_run_task(const flash_plan *plan, size_t task, float *buffer)
{
    size_t parts = plan->tasks_per_head, head = task / parts, rows = plan->group_rows;
    size_t begin = plan->size.keys * (task % parts) / parts;
    size_t end = plan->size.keys * (task % parts + 1) / parts, depth = plan->padded_depth;
    float *queries = buffer + flash_block_floats(plan);
    flash_read_rows(plan, ATTENTION_Q, head * rows, rows, queries);
    for (size_t i = 0; i < rows * depth; i++)
        queries[i] *= plan->size.scale * SCORE_TO_POWER;

    query_row own[MOST_DECODED_ROWS]; /* a local copy, to avoid false sharing */
    for (size_t row = 0; row < rows; row++) {
        float *sums = memset(plan->parts[task * rows + row].sums, 0, depth * sizeof *sums);
        own[row] = (query_row){plan->size.depth, queries + row * depth, sums, -INFINITY, 0};
    }
    for (size_t key = begin; key < end; key += plan->block_keys) {
        key_block block = flash_block(plan, head, key, end, buffer);
        for (size_t row = 0, count = block.count; row < rows; row++) {
            size_t visible = attention_visible(&plan->size, row);
            block.count = smaller(count, visible - key);
            if (key < visible)
                plan->kernels->attend_row(&own[row], &block);
        }
    }
    memcpy(&plan->parts[task * rows], own, rows * sizeof *own);
}

void decode_merge_parts(const flash_plan *plan)
{
    size_t parts = plan->tasks_per_head, rows = plan->group_rows;
    for (size_t row = 0; row < plan->size.kv_heads * rows; row++) {
        const query_row *first = &plan->parts[row / rows * parts * rows + row % rows];
        float most = -INFINITY, total = 0, *sums = first->sums;
        for (size_t part = 0; part < parts; part++)
            most = fmaxf(most, first[part * rows].most);
        for (size_t part = 0; part < parts; part++)
            total += first[part * rows].total * exp2f(first[part * rows].most - most);
        for (size_t part = 0; part < parts; part++) {
            float share = exp2f(first[part * rows].most - most) / total;
            for (size_t d = 0; d < plan->size.depth; d++)
                sums[d] = (part ? sums[d] : 0) + share * first[part * rows].sums[d];
        }
        flash_write_rows(plan, row, 1, sums);
    }
}
