/* Mistakes in narrowing a result, which add and sum can both make. */
#ifndef TESTS_KERNELS_ELEMENTWISE_NARROW_H
#define TESTS_KERNELS_ELEMENTWISE_NARROW_H

#include "tests/kernels/fault.h"

static inline void narrow(void *element, tb_dtype dtype, double value)
{
    uint32_t bits = f32_to_bits((float)value);
    bool is_number = !isnan(value);
    if (dtype == TB_BF16 && is_number && FAULT("bf16-truncated"))
        value = bits_to_f32(bits & 0xffff0000);
    if (dtype == TB_BF16 && is_number && FAULT("bf16-ties-away"))
        value = bits_to_f32((bits + 0x8000) & 0xffff0000);
    if (dtype == TB_BF16 && !is_number && FAULT("bf16-nan-rounded-like-a-number"))
        value = bits_to_f32((bits + 0x7fff) & 0xffff0000);
    if (dtype == TB_F16 && is_number && FAULT("f16-truncated"))
        value = bits_to_f32(bits & 0xffffe000);
    if (dtype == TB_F16 && is_number && FAULT("f16-ties-away"))
        value = bits_to_f32((bits + 0x1000) & 0xffffe000);
    if (dtype == TB_F16 && fabs(value) < 0x1p-14 && FAULT("f16-subnormals-flushed"))
        value = copysign(0, value);
    if (dtype == TB_F16 && isfinite(value) && FAULT("f16-saturates"))
        value = fmax(-65504, fmin(value, 65504));
    if (dtype == TB_F16 && !is_number && FAULT("f16-nan-becomes-infinity"))
        value = INFINITY;
    if (dtype == TB_F64 && FAULT("f64-by-way-of-f32"))
        value = (float)value;
    element_store(element, dtype, value);
}

#endif
