/* Deals a tensor out, a chunk of one row to each work-item. A group covers a tile of rows and
 * columns, whose shape the host chooses. Sizes and strides arrive as data, so two programs serve
 * every shape and layout.
 *
 * With PACKED, a chunk is neighbouring elements, and what is left at a row's end goes out singly.
 * Otherwise the chunks of a group interleave, so that neighbours touch neighbouring memory. */
typedef struct {
    long column;
    uint row;
    int count; /* of its elements; none beyond the tensor's edge */
} place;

FUNCTION place locate(gpu_walk walk, uint item, uint items)
{
    uint group = get_group_id(0), width = 1U << walk.width_log2;
    uint down = walk.rows > 1 ? group / walk.tiles_across : 0;
    ulong left = (ulong)(group - down * walk.tiles_across) * width;

    place at;
    at.row = down * (items >> walk.width_log2) + (item >> walk.width_log2);
#if PACKED
    ulong index = left + (item & (width - 1)), whole = walk.columns / CHUNK;
    at.column = index < whole ? index * CHUNK : index + whole * (CHUNK - 1);
    at.count = index < whole ? CHUNK : 1;
#else
    at.column = left * CHUNK + (item & (width - 1));
    at.count = min((walk.columns - at.column + width - 1) >> walk.width_log2, (ulong)CHUNK);
#endif
    if (at.row >= walk.rows || at.column >= walk.columns)
        at.count = 0;
    return at;
}

/* Where a chunk lies in one operand, counted from the operand's start. */
typedef struct {
    long offset, stride;
    int count;
} span;

FUNCTION span find(__global const gpu_operand *operand, gpu_walk walk, place at)
{
    long stride = operand->axis[0].stride;
    span chunk = {at.column * stride, PACKED ? stride : stride * (1 << walk.width_log2), at.count};
    if (walk.rows == 1)
        return chunk;
    uint rest = at.row;
#pragma unroll 1
    for (int axis = 1; axis < walk.axes - 1; axis++) {
        uint length = operand->axis[axis].length;
        chunk.offset += rest % length * operand->axis[axis].stride;
        rest /= length;
    }
    chunk.offset += rest * operand->axis[walk.axes - 1].stride;
    return chunk;
}

/* Whether one instruction can move it. */
FUNCTION bool is_whole(span chunk)
{
    return PACKED && chunk.stride != 0 && chunk.count == CHUNK;
}
