#include "variants/elementwise/space.h"

#include <stdlib.h>

#include "variants/counts.h"

/* Axes of length 1 are left out. */
static void describe(space_operand *operand, const tb_tensor *tensor)
{
    operand->size = (ptrdiff_t)tb_size_of(tensor->dtype);
    for (int axis = tensor->axes - 1, kept = 0; axis >= 0; axis--)
        if (tensor->shape[axis] > 1)
            operand->stride[kept++] = tensor->stride[axis] * operand->size;
}

static int sign(ptrdiff_t value)
{
    return (value > 0) - (value < 0);
}

/* Where operands disagree, each has a vote for each byte of its element. The output breaks ties,
 * since scattered writes cost more than scattered reads. */
static ptrdiff_t votes(const index_space *space, size_t operand)
{
    return 2 * space->operands[operand].size + (operand == space->inputs);
}

static void turn_forwards(index_space *space, int axis)
{
    ptrdiff_t forwards = 0;
    for (size_t i = 0; i <= space->inputs; i++)
        forwards += votes(space, i) * sign(space->operands[i].stride[axis]);
    for (size_t i = 0; forwards < 0 && i <= space->inputs; i++) {
        space_operand *operand = &space->operands[i];
        operand->origin += operand->stride[axis] * (ptrdiff_t)(space->shape[axis] - 1);
        operand->stride[axis] = -operand->stride[axis];
    }
}

/* 1 if the operand would have `axis` and the next change places, -1 if not, 0 if it is broadcast
 * along either. */
static int wish_to_swap(const space_operand *operand, int axis)
{
    ptrdiff_t inner = labs(operand->stride[axis]), outer = labs(operand->stride[axis + 1]);
    return inner && outer ? sign(inner - outer) : 0;
}

static bool should_swap(const index_space *space, const space_operand *guide, int axis)
{
    if (guide)
        return wish_to_swap(guide, axis) > 0 || (!guide->stride[axis] && guide->stride[axis + 1]);
    ptrdiff_t wish = 0;
    for (size_t i = 0; i <= space->inputs; i++)
        wish += votes(space, i) * wish_to_swap(&space->operands[i], axis);
    return wish > 0;
}

static void swap_with_next(index_space *space, int axis)
{
    size_t length = space->shape[axis];
    space->shape[axis] = space->shape[axis + 1];
    space->shape[axis + 1] = length;
    for (size_t i = 0; i <= space->inputs; i++) {
        ptrdiff_t *stride = &space->operands[i].stride[axis], inner = stride[0];
        stride[0] = stride[1];
        stride[1] = inner;
    }
}

/* An insertion sort, which ends even when votes go round in a circle. With no guide, all vote. */
void space_follow(index_space *space, const space_operand *guide, int first)
{
    for (int next = first + 1; next < space->axes; next++)
        for (int axis = next - 1; axis >= first && should_swap(space, guide, axis); axis--)
            swap_with_next(space, axis);
}

size_t space_widest_element(const index_space *space)
{
    size_t widest = 1;
    for (size_t i = 0; i <= space->inputs; i++)
        widest = larger(widest, (size_t)space->operands[i].size);
    return widest;
}

void space_join(index_space *space, int axis)
{
    space->shape[axis] *= space->shape[axis + 1];
    space->shape[axis + 1] = 1;
    space->axes--;
    for (int later = axis + 1; later < space->axes; later++)
        swap_with_next(space, later);
}

static bool next_continues(const index_space *space, int axis)
{
    for (size_t i = 0; i <= space->inputs; i++) {
        const ptrdiff_t *stride = space->operands[i].stride;
        if (stride[axis + 1] != stride[axis] * (ptrdiff_t)space->shape[axis])
            return false;
    }
    return true;
}

index_space *space_create(const tb_call *call, size_t inputs)
{
    index_space *space =
        call->machine->scratch(sizeof *space + (inputs + 1) * sizeof *space->operands);
    if (!space)
        return NULL;
    space->inputs = inputs;
    for (int axis = call->out.axes - 1; axis >= 0; axis--)
        if (call->out.shape[axis] > 1)
            space->shape[space->axes++] = call->out.shape[axis];
    for (int axis = space->axes; axis < TB_MAX_AXES; axis++)
        space->shape[axis] = 1;
    for (size_t i = 0; i <= inputs; i++)
        describe(&space->operands[i], i < inputs ? &call->in[i] : &call->out);

    for (int axis = 0; axis < space->axes; axis++)
        turn_forwards(space, axis);
    space_follow(space, NULL, 0);
    for (int axis = space->axes - 2; axis >= 0; axis--)
        if (next_continues(space, axis))
            space_join(space, axis);
    return space;
}

/* ---- Pieces -------------------------------------------------------------------------------- */

tb_status space_prepare(tb_call *call)
{
    call->state = space_create(call, call->inputs);
    return call->state ? TB_OK : tb_fail(call, TB_ERROR, "out of memory");
}

static size_t pieces_in_line(const index_space *space)
{
    return (space->shape[0] + SPACE_PIECE - 1) / SPACE_PIECE;
}

size_t space_pieces(const index_space *space)
{
    size_t pieces = pieces_in_line(space);
    for (int axis = 1; axis < space->axes; axis++)
        pieces *= space->shape[axis];
    return pieces;
}

size_t space_piece_length(const index_space *space, size_t piece)
{
    size_t left = space->shape[0] - piece % pieces_in_line(space) * SPACE_PIECE;
    return left < SPACE_PIECE ? left : SPACE_PIECE;
}

line space_piece(const index_space *space, const tb_call *call, size_t operand, size_t piece)
{
    const ptrdiff_t *stride = space->operands[operand].stride;
    ptrdiff_t offset = (ptrdiff_t)(piece % pieces_in_line(space) * SPACE_PIECE) * stride[0];
    size_t rest = piece / pieces_in_line(space);
    for (int axis = 1; axis < space->axes; axis++) {
        offset += (ptrdiff_t)(rest % space->shape[axis]) * stride[axis];
        rest /= space->shape[axis];
    }
    ptrdiff_t size = space->operands[operand].size;
    return (line){space_origin(space, call, operand) + offset, stride[0] / size, size};
}
