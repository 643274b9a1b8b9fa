/* The GEMM kernels for f32, f16 and bf16. */
#define REAL_BITS 32
#include "variants/gemm/vector/table.h"
