/* A chunk of $type, to and from the arithmetic's type. */
FUNCTION lanes widen_chunk_$type(chunk_$type chunk)
{
    lanes values;
    UNROLLED (i, CHUNK)
        LANE(values, i) = widen_$type(chunk.at[i]);
    return values;
}

FUNCTION chunk_$type narrow_chunk_$type(lanes values)
{
    chunk_$type chunk;
    UNROLLED (i, CHUNK)
        chunk.at[i] = narrow_$type(LANE(values, i));
    return chunk;
}
