/* The GEMM kernels for f64. */
#define REAL_BITS 64
#include "variants/simd/gemm/table.h"
