/* Partial and streamed access for an instruction set with neither masks nor streaming stores. */

SIMD_INLINE vu32 vector_load_bytes(const void *from, size_t bytes)
{
    vu32 value = {0};
    memcpy(&value, from, bytes);
    return value;
}

SIMD_INLINE void vector_store_bytes(void *to, vu32 value, size_t bytes)
{
    memcpy(to, &value, bytes);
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
