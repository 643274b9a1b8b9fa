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
    plan->thread_floats = flash_block_floats(plan) + rows * plan->padded_depth;

    size_t count = heads * parts * rows, pitch = round_up(plan->padded_depth, LINE_FLOATS);
    float *sums = machine->scratch(count * pitch * sizeof *sums);
    plan->parts = machine->scratch(count * sizeof *plan->parts);
    for (size_t i = 0; sums && plan->parts && i < count; i++)
        plan->parts[i] = (query_row){.depth = plan->size.depth, .sums = sums + i * pitch};
    return sums && plan->parts;
}

/* Takes `count` rows through the keys from `begin` up to `end`: first in streams of equal length,
 * and then the few keys that are left over. */
static void attend(const flash_plan *plan, size_t head, size_t begin, size_t end, query_row *rows,
                   size_t count, float *buffer)
{
    size_t length = (end - begin) / KEY_STREAMS, rest = (end - begin) % KEY_STREAMS,
           firsts[KEY_STREAMS];
    for (size_t done = 0; done < length; done += MOST_BLOCK_KEYS / KEY_STREAMS) {
        for (size_t i = 0; i < KEY_STREAMS; i++)
            firsts[i] = begin + i * length + done;
        size_t keys = smaller(MOST_BLOCK_KEYS, (length - done) * KEY_STREAMS);
        key_streams block = flash_streams(plan, head, firsts, keys, buffer);
        plan->kernels->attend_rows(rows, count, &block);
    }
    if (rest == 0)
        return;
    for (size_t i = 0; i < KEY_STREAMS; i++)
        firsts[i] = smaller(end - rest + i, end - 1);
    key_streams block = flash_streams(plan, head, firsts, rest, buffer);
    plan->kernels->attend_rows(rows, count, &block);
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
    /* Under a causal mask the first row sees the fewest keys. The few more that others see are all
     * in the last part. */
    size_t common = smaller(end, attention_visible(&plan->size, 0));
    attend(plan, head, begin, common, own, rows, buffer);
    for (size_t row = 1; row < rows && common < end; row++)
        attend(plan, head, common, attention_visible(&plan->size, row), &own[row], 1, buffer);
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
