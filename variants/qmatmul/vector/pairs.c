/* The kernels for a CPU with no dot product of bytes. */
#define BYTES_DOT 0
#include "variants/qmatmul/vector/multiply.h"

const qmatmul_kernels SIMD_NAME(qmatmul_by_pairs) = QMATMUL_KERNELS("sums in i16");
