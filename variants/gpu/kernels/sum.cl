/* Any number of inputs in one launch, each read once, and the total kept in registers. The inputs
 * share a buffer, since a kernel takes only so many. When there are too few elements to fill the
 * device, TEAMS work-items share a chunk and split its inputs between them. */
#define ITEMS (GROUP / TEAMS)

FUNCTION lanes add_inputs(__global const uchar *inputs, __global const gpu_operand *operands,
                          gpu_walk walk, place at, int team)
{
    lanes total = (lanes)(real)-0.0F; /* the one number that leaves every other as it is */
    for (int first = walk.first; first < walk.end; first += operands[first].alike) {
        __global const gpu_operand *terms = &operands[first];
        span chunk = find(terms, walk, at);
#define ADD_IF_IT_IS(name, code)                                                                   \
    if (terms->type == code)                                                                       \
        total = add_terms_##name(total, inputs, terms, chunk, team);
        EACH_INPUT_TYPE(ADD_IF_IT_IS)
    }
    return total;
}

KERNEL sum(__global $out *restrict out, __global const uchar *restrict inputs,
           __global const gpu_operand *restrict operands, gpu_walk walk)
{
    int item = get_local_id(0), team = TEAMS > 1 ? item / ITEMS : 0;
    place at = locate(walk, item % ITEMS, ITEMS);
    lanes total = (lanes)(real)0;
    if (at.count > 0)
        total = add_inputs(inputs, operands, walk, at, team);

#if TEAMS > 1
    SHARED lanes totals[GROUP];
    totals[item] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int other = 1; other < TEAMS && team == 0; other++)
        total = total + totals[item + other * ITEMS];
#endif

    if (team == 0 && at.count > 0) {
        span chunk = find(operands, walk, at);
        out += operands->start;
        if (walk.accumulate)
            total = total + widen_chunk_$out(read_$out(out, chunk));
        write_$out(out, chunk, narrow_chunk_$out(total));
    }
}
