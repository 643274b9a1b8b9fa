/* CHUNK elements of $type, which move in one instruction where they lie packed and aligned. */
typedef union {
    $type at[CHUNK];
    uint words[($bytes + 3) / 4];
    bytes$bytes whole;
} chunk_$type;

/* A GPU's registers are words. Left to split them into narrow elements itself, the compiler takes
 * so many instructions that bytes cannot keep up with memory. */
enum { BITS_$type = 8 * sizeof($type), IN_WORDS_$type = BITS_$type < 32 && $bytes >= 4 };
typedef $register register_$type;

FUNCTION register_$type get_$type(chunk_$type chunk, int i)
{
    int bit = i * BITS_$type;
    return IN_WORDS_$type ? ($type)(chunk.words[bit / 32] >> bit % 32) : chunk.at[i];
}

/* The elements must be put in order. */
FUNCTION void put_$type(chunk_$type *chunk, int i, $type value)
{
    int bit = i * BITS_$type;
    if (IN_WORDS_$type) {
        uint bits = BITS_$type == 8 ? (uchar)value : (ushort)value;
        chunk->words[bit / 32] = bit % 32 ? chunk->words[bit / 32] | bits << bit % 32 : bits;
    } else {
        chunk->at[i] = value;
    }
}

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
        put_$type(&chunk, i, value);
    return chunk;
}

/* Reads `count` elements, at least one. The rest of the chunk repeats the first. */
FUNCTION chunk_$type gather_$type(__global const $type *from, long stride, int count)
{
    chunk_$type chunk;
    UNROLLED (i, CHUNK)
        put_$type(&chunk, i, from[i < count ? i * stride : 0]);
    return chunk;
}

FUNCTION void scatter_$type(__global $type *to, long stride, int count, chunk_$type chunk)
{
    UNROLLED (i, CHUNK)
        if (i < count)
            to[i * stride] = get_$type(chunk, i);
}
