/* The index space of an elementwise op, simplified. Such an op may visit its elements in any order,
 * so axes are reversed, sorted and merged until most bytes are walked forwards, in the fewest and
 * longest lines. Operands that are all transposed or all flipped end up as one plain array each. */
#ifndef VARIANTS_ELEMENTWISE_SPACE_H
#define VARIANTS_ELEMENTWISE_SPACE_H

#include "variants/elementwise/line.h"
#include "variants/tbench.h"

typedef struct {
    ptrdiff_t size, origin, stride[TB_MAX_AXES]; /* in bytes; the origin is from tb_tensor.data */
} space_operand;

/* Unlike a tensor's, axis 0 is the innermost. Axes from `axes` on have length 1. */
typedef struct {
    int axes;
    size_t shape[TB_MAX_AXES];
    size_t inputs;
    space_operand operands[]; /* the inputs, then the output */
} index_space;

/* The space of the call's first `inputs` inputs and its output, in scratch memory. Returns NULL
 * when out of memory. */
index_space *space_create(const tb_call *call, size_t inputs);

/* Sorts the axes from `first` on by the strides of `guide`, the shortest innermost. If `guide` is
 * NULL, all the operands vote on the order. */
void space_follow(index_space *space, const space_operand *guide, int first);

/* Replaces `axis` and the next by one axis, with the strides of the former. */
void space_join(index_space *space, int axis);

size_t space_widest_element(const index_space *space); /* in bytes */

static inline bool space_rows_adjoin(const index_space *space, const space_operand *operand)
{
    return operand->stride[1] == operand->size * (ptrdiff_t)space->shape[0];
}

static inline char *space_origin(const index_space *space, const tb_call *call, size_t operand)
{
    const tb_tensor *tensor = operand < space->inputs ? &call->in[operand] : &call->out;
    return (char *)tensor->data + space->operands[operand].origin;
}

/* For a plain loop to share out: axis 0, cut into pieces of at most SPACE_PIECE elements. */
enum { SPACE_PIECE = 2048 };
tb_status space_prepare(tb_call *call); /* leaves the space in call->state */
size_t space_pieces(const index_space *space);
size_t space_piece_length(const index_space *space, size_t piece);
line space_piece(const index_space *space, const tb_call *call, size_t operand, size_t piece);

#endif
