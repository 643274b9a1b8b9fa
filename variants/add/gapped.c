#include "variants/add/gapped.h"

#include <stdlib.h>

#include "variants/counts.h"
#include "variants/elementwise/rows.h"
#include "variants/elementwise/space.h"

/* A transposed operand has a long last stride too, but no gaps. */
static bool has_gaps(const tb_tensor *tensor)
{
    bool found = line_stride(tensor) > 1;
    for (int axis = 0; found && axis < tensor->axes; axis++)
        found = tensor->shape[axis] == 1 || labs(tensor->stride[axis]) != 1;
    return found;
}

/* Whether it is walked in long lines along its last axis, and any that continue it. */
static bool has_long_lines(const tb_tensor *tensor)
{
    size_t length = line_length(tensor);
    for (int above = tensor->axes - 2;
         above >= 0 && tensor->stride[above] == line_stride(tensor) * (ptrdiff_t)length; above--)
        length *= tensor->shape[above];
    return length >= ROWS_LINE && (labs(line_stride(tensor)) <= 1 || has_gaps(tensor));
}

bool gapped_add_suits(const tb_call *call)
{
    bool in_output = has_gaps(&call->out),
         in_inputs = has_gaps(&call->in[0]) && has_gaps(&call->in[1]);
    if (!in_output && !in_inputs)
        return false;
    const tb_tensor *tensors[] = {&call->in[0], &call->in[1], &call->out};
    size_t bytes = 0;
    for (size_t i = 0; i < 3; i++) {
        if (tensors[i]->dtype != TB_F32 || !has_long_lines(tensors[i]))
            return false;
        bytes += tb_elements(&call->out) * sizeof(float) * (size_t)labs(line_stride(tensors[i]));
    }
    return (in_output && in_inputs) || bytes > call->machine->l3 / 2;
}

/* Loading a few elements before storing any is a fifth quicker than taking them in turn. */
static void add_line(size_t length, line x, line y, line out)
{
    enum { GROUP = 4 };
    size_t i = 0;
    for (; i + GROUP <= length; i += GROUP) {
        float sums[GROUP];
        for (size_t j = 0; j < GROUP; j++)
            sums[j] = *line_f32(x, i + j) + *line_f32(y, i + j);
        for (size_t j = 0; j < GROUP; j++)
            *line_f32(out, i + j) = sums[j];
    }
    for (; i < length; i++)
        *line_f32(out, i) = *line_f32(x, i) + *line_f32(y, i);
}

static void add_pieces(void *argument, int thread, int threads)
{
    const tb_call *call = argument;
    const index_space *space = call->state;
    range pieces = part_of((size_t)thread, (size_t)threads, space_pieces(space), 1);
    for (size_t piece = pieces.first; piece < pieces.first + pieces.count; piece++)
        add_line(space_piece_length(space, piece), space_piece(space, call, 0, piece),
                 space_piece(space, call, 1, piece), space_piece(space, call, 2, piece));
}

tb_status gapped_add_run(tb_call *call)
{
    size_t bytes = 3 * sizeof(float) * tb_elements(&call->out);
    call->machine->parallel(rows_threads(call, ROWS_GAPPED_COST * bytes), add_pieces, call);
    return TB_OK;
}
