/* The GEMM kernels for f64. */
#define REAL_BITS 64
#include "variants/gemm/vector/table.h"
