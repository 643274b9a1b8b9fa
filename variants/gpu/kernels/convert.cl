/* A chunk of $type, to and from the arithmetic's type. */
FUNCTION lanes widen_chunk_$type(chunk_$type chunk)
{
    lanes values;
    UNROLLED (i, CHUNK)
        LANE(values, i) = widen_$type(get_$type(chunk, i));
    return values;
}

FUNCTION chunk_$type narrow_chunk_$type(lanes values)
{
    chunk_$type chunk;
    UNROLLED (i, CHUNK)
        put_$type(&chunk, i, narrow_$type(LANE(values, i)));
    return chunk;
}
