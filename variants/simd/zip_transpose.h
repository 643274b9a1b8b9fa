/* Transposes for an instruction set that has T_zip(a, b, half), which interleaves the low (0) or
 * high (1) halves of two vectors. Zipping row i with row i + lanes / 2 rotates the bits of each
 * element's (row, column) number by one, so after log2(lanes) rounds the two have changed places.
 */
#define DEFINE_TRANSPOSE(T, lanes)                                                                 \
    SIMD_INLINE void T##_transpose(T rows[lanes])                                                  \
    {                                                                                              \
        SIMD_UNROLL                                                                                \
        for (int round = 0; round < __builtin_ctz(lanes); round++) {                               \
            T zipped[lanes];                                                                       \
            SIMD_UNROLL                                                                            \
            for (int i = 0; i < (lanes); i++)                                                      \
                zipped[i] = T##_zip(rows[i / 2], rows[(i + (lanes)) / 2], i % 2);                  \
            SIMD_UNROLL                                                                            \
            for (int i = 0; i < (lanes); i++)                                                      \
                rows[i] = zipped[i];                                                               \
        }                                                                                          \
    }

DEFINE_TRANSPOSE(vf32, VF32_LANES)
DEFINE_TRANSPOSE(vf64, VF64_LANES)
