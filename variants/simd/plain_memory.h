/* Partial and streamed access for an instruction set with neither masks nor streaming stores. */

/* These go lane by lane, because a call to memcpy would make the surrounding loop spill all its
 * vector registers. */
SIMD_INLINE vu32 vector_load_bytes(const void *from, size_t bytes)
{
    vu32 value = {0};
    SIMD_UNROLL
    for (size_t lane = 0; lane < VF32_LANES; lane++) {
        uint32_t word = 0;
        if (4 * lane + 4 <= bytes)
            memcpy(&word, (const char *)from + 4 * lane, 4);
        else if (4 * lane + 2 == bytes)
            memcpy(&word, (const char *)from + 4 * lane, 2);
        value[lane] = word;
    }
    return value;
}

SIMD_INLINE void vector_store_bytes(void *to, vu32 value, size_t bytes)
{
    SIMD_UNROLL
    for (size_t lane = 0; lane < VF32_LANES; lane++) {
        uint32_t word = value[lane];
        if (4 * lane + 4 <= bytes)
            memcpy((char *)to + 4 * lane, &word, 4);
        else if (4 * lane + 2 == bytes)
            memcpy((char *)to + 4 * lane, &word, 2);
    }
}

SIMD_INLINE void vf32_stream(float *to, vf32 value)
{
    memcpy(to, &value, sizeof value);
}

SIMD_INLINE void vf64_stream(double *to, vf64 value)
{
    memcpy(to, &value, sizeof value);
}

SIMD_INLINE void stream_fence(void)
{
}
