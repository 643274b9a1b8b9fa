/* Moves a work-item's chunk of $type. */
FUNCTION chunk_$type read_$type(__global const $type *operand, span chunk)
{
    if (!PACKED)
        return gather_$type(operand + chunk.offset, chunk.stride, chunk.count);
    if (is_whole(chunk))
        return load_$type(operand + chunk.offset);
    return repeat_$type(operand[chunk.offset]);
}

FUNCTION void write_$type(__global $type *operand, span chunk, chunk_$type values)
{
    if (!PACKED)
        scatter_$type(operand + chunk.offset, chunk.stride, chunk.count, values);
    else if (chunk.count == CHUNK)
        store_$type(operand + chunk.offset, values);
    else
        operand[chunk.offset] = get_$type(values, 0);
}
