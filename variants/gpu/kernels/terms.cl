/* Adds `count` inputs of $type, a constant. With no branch between them, all their loads start
 * before the first is waited for. */
FUNCTION lanes add_round_$type(lanes total, __global const $type *inputs,
                               __global const gpu_operand *terms, span chunk, int count)
{
    chunk_$type held[IN_FLIGHT];
    UNROLLED (i, count) {
        __global const $type *input = inputs + terms[i].start;
        held[i] = PACKED && count > 1 ? load_$type(input + chunk.offset) : read_$type(input, chunk);
    }
    UNROLLED (i, count)
        total = total + (lanes)terms[i].scale.$real * widen_chunk_$type(held[i]);
    return total;
}

/* Adds a team's share of the inputs that are like the first of `terms`. */
FUNCTION lanes add_terms_$type(lanes total, __global const uchar *buffer,
                               __global const gpu_operand *terms, span chunk, int team)
{
    __global const $type *inputs = (__global const $type *)buffer;
    int next = terms->alike * team / TEAMS, end = terms->alike * (team + 1) / TEAMS;
    if (!PACKED || is_whole(chunk)) {
#pragma unroll 1
        for (; next + IN_FLIGHT <= end; next += IN_FLIGHT)
            total = add_round_$type(total, inputs, terms + next, chunk, IN_FLIGHT);
        if (next + 2 <= end) {
            total = add_round_$type(total, inputs, terms + next, chunk, 2);
            next += 2;
        }
    }
#pragma unroll 1
    for (; next < end; next++)
        total = add_round_$type(total, inputs, terms + next, chunk, 1);
    return total;
}
