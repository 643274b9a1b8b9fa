/* CHUNK elements of $type, which move in one instruction where they lie packed and aligned. */
typedef union {
    $type at[CHUNK];
    bytes$bytes whole;
} chunk_$type;

FUNCTION chunk_$type load_$type(__global const $type *from)
{
    chunk_$type chunk;
    chunk.whole = *(__global const bytes$bytes *)from;
    return chunk;
}

FUNCTION void store_$type(__global $type *to, chunk_$type chunk)
{
    *(__global bytes$bytes *)to = chunk.whole;
}

FUNCTION chunk_$type repeat_$type($type value)
{
    chunk_$type chunk;
    UNROLLED (i, CHUNK)
        chunk.at[i] = value;
    return chunk;
}

/* Reads `count` elements, at least one. The rest of the chunk repeats the first. */
FUNCTION chunk_$type gather_$type(__global const $type *from, long stride, int count)
{
    chunk_$type chunk;
    UNROLLED (i, CHUNK)
        chunk.at[i] = from[i < count ? i * stride : 0];
    return chunk;
}

FUNCTION void scatter_$type(__global $type *to, long stride, int count, chunk_$type chunk)
{
    UNROLLED (i, CHUNK)
        if (i < count)
            to[i * stride] = chunk.at[i];
}
