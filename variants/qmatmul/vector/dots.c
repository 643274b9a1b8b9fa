/* The kernels for a CPU with VNNI, or with NEON's dot products. */
#define BYTES_DOT 1
#include "variants/qmatmul/vector/multiply.h"

const qmatmul_kernels SIMD_NAME(qmatmul_by_dots) = QMATMUL_KERNELS("dot products");
