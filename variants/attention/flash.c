#include "variants/attention/flash.h"

static void *row_of(const tb_tensor *tensor, size_t row)
{
    return tb_locate(tensor, 2, row);
}

static bool has_plain_rows(const tb_tensor *tensor)
{
    return tensor->stride[2] == 1;
}

void flash_read_rows(const flash_plan *plan, size_t input, size_t first, size_t count, float *to)
{
    const tb_tensor *tensor = &plan->call->in[input];
    size_t depth = plan->size.depth;
    if (depth == plan->padded_depth && tb_is_contiguous(tensor)) {
        plan->kernels->widen(count * depth, row_of(tensor, first), tensor->dtype, to);
        return;
    }
    for (size_t row = first; row < first + count; row++, to += plan->padded_depth) {
        if (has_plain_rows(tensor))
            plan->kernels->widen(depth, row_of(tensor, row), tensor->dtype, to);
        else
            attention_read_row(tensor, row, to);
        memset(to + depth, 0, (plan->padded_depth - depth) * sizeof *to);
    }
}

void flash_write_rows(const flash_plan *plan, size_t first, size_t count, const float *from)
{
    const tb_tensor *out = &plan->call->out;
    for (size_t row = first; row < first + count; row++, from += plan->padded_depth)
        if (has_plain_rows(out))
            plan->kernels->narrow(plan->size.depth, from, out->dtype, row_of(out, row));
        else
            attention_write_row(out, row, from);
}

static const float *as_floats(const flash_plan *plan, size_t input, size_t first, size_t count,
                              float *buffer, size_t *pitch)
{
    const tb_tensor *tensor = &plan->call->in[input];
    if (tensor->dtype == TB_F32 && has_plain_rows(tensor) && tensor->stride[1] > 0) {
        *pitch = (size_t)tensor->stride[1];
        return row_of(tensor, first);
    }
    *pitch = plan->padded_depth;
    flash_read_rows(plan, input, first, count, buffer);
    return buffer;
}

key_block flash_block(const flash_plan *plan, size_t head, size_t first, size_t end, float *buffer)
{
    key_block block = {.first = first, .count = smaller(MOST_BLOCK_KEYS, end - first)};
    size_t row = head * plan->size.keys + first;
    block.k = as_floats(plan, ATTENTION_K, row, block.count, buffer, &block.k_pitch);
    block.v = as_floats(plan, ATTENTION_V, row, block.count, buffer + flash_block_floats(plan) / 2,
                        &block.v_pitch);
    return block;
}

static streamed_rows streams_in_place(const tb_tensor *tensor, size_t head,
                                      const size_t firsts[KEY_STREAMS])
{
    ptrdiff_t size = (ptrdiff_t)tb_size_of(tensor->dtype);
    const char *start = (const char *)tensor->data + (ptrdiff_t)head * tensor->stride[0] * size;
    streamed_rows rows = {.pitch = tensor->stride[1] * size};
    for (size_t i = 0; i < KEY_STREAMS; i++)
        rows.first[i] = start + (ptrdiff_t)firsts[i] * rows.pitch;
    return rows;
}

static streamed_rows streams_copied(const flash_plan *plan, size_t input, size_t head,
                                    const size_t firsts[KEY_STREAMS], size_t turns, float *buffer)
{
    streamed_rows rows = {.pitch = (ptrdiff_t)(plan->padded_depth * sizeof *buffer)};
    for (size_t i = 0; i < KEY_STREAMS; i++, buffer += turns * plan->padded_depth) {
        flash_read_rows(plan, input, head * plan->size.keys + firsts[i], turns, buffer);
        rows.first[i] = (const char *)buffer;
    }
    return rows;
}

key_streams flash_streams(const flash_plan *plan, size_t head, const size_t firsts[KEY_STREAMS],
                          size_t count, float *buffer)
{
    const tb_tensor *k = &plan->call->in[ATTENTION_K], *v = &plan->call->in[ATTENTION_V];
    if (has_plain_rows(k) && has_plain_rows(v))
        return (key_streams){streams_in_place(k, head, firsts), streams_in_place(v, head, firsts),
                             k->dtype, count};
    size_t turns = divide_up(count, KEY_STREAMS);
    float *second = buffer + flash_block_floats(plan) / 2;
    return (key_streams){streams_copied(plan, ATTENTION_K, head, firsts, turns, buffer),
                         streams_copied(plan, ATTENTION_V, head, firsts, turns, second), TB_F32,
                         count};
}
