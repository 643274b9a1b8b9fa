/* oneDNN's design for many inputs: a work-item for each element and input, a reduction in local
 * memory, and TEAMS inputs a launch, each launch adding to what the one before it left. That is in
 * the output, unless rounding to the output's type would lose something. */
#define ITEMS (GROUP / TEAMS)

FUNCTION real scaled(__global const uchar *inputs, __global const gpu_operand *term, long offset)
{
    real value = 0;
#define LOAD_IF_IT_IS(name, code)                                                                  \
    if (term->type == code)                                                                        \
        value = widen_##name(((__global const name *)inputs)[term->start + offset]);
    EACH_INPUT_TYPE(LOAD_IF_IT_IS)
    return term->scale.$real * value;
}

KERNEL sum(__global $out *out, __global const uchar *restrict inputs,
           __global const gpu_operand *restrict operands, __global real *partial, gpu_walk walk)
{
    SHARED real terms[GROUP];
    int item = get_local_id(0), input = walk.first + item / ITEMS;
    place at = locate(walk, item % ITEMS, ITEMS);
    if (at.count > 0 && input < walk.end)
        terms[item] = scaled(inputs, &operands[input], find(&operands[input], walk, at).offset);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (at.count == 0 || input != walk.first)
        return;

    real total = terms[item];
    for (int other = 1; other < walk.end - walk.first; other++)
        total += terms[item + other * ITEMS];

    out += operands->start + find(operands, walk, at).offset;
    long index = PARTIAL_START + at.row * (long)walk.columns + at.column;
    if (HAS_PARTIAL && walk.first > 1)
        total += partial[index];
    else if (walk.accumulate || walk.first > 1)
        total += widen_$out(*out);
    if (HAS_PARTIAL && !walk.last)
        partial[index] = total;
    else
        *out = narrow_$out(total);
}
