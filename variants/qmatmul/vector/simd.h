/* The loops of qmatmul's `simd`. call->state has room for a row of W in f32. */
#ifndef VARIANTS_QMATMUL_VECTOR_SIMD_H
#define VARIANTS_QMATMUL_VECTOR_SIMD_H

#include "variants/simd/isa.h"

SIMD_DECLARE(tb_hook, qmatmul_by_rows);

#endif
