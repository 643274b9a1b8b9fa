/* The dot product as it is defined, for the plain variants of matmul and dense: any float type, any
 * strides, one term after another. */
#ifndef VARIANTS_DOT_H
#define VARIANTS_DOT_H

#include "variants/element.h"

/* A row or a column: its first element, and the stride in elements. */
typedef struct {
    const void *first;
    ptrdiff_t stride;
} dot_operand;

static inline void *element_at(const void *first, tb_dtype dtype, ptrdiff_t offset)
{
    return (char *)first + offset * (ptrdiff_t)tb_size_of(dtype);
}

static inline double dot_of_type(tb_dtype dtype, size_t length, dot_operand x, dot_operand y)
{
    double wide = 0;
    float narrow = 0;
    for (ptrdiff_t p = 0; p < (ptrdiff_t)length; p++) {
        double a = element_load(element_at(x.first, dtype, p * x.stride), dtype);
        double b = element_load(element_at(y.first, dtype, p * y.stride), dtype);
        if (dtype == TB_F64)
            wide += a * b;
        else
            narrow += (float)a * (float)b;
    }
    return dtype == TB_F64 ? wide : narrow;
}

/* With the type a constant, f32 compiles to the very loop that one would write for it. */
static inline double dot(tb_dtype dtype, size_t length, dot_operand x, dot_operand y)
{
    return dtype == TB_F32 ? dot_of_type(TB_F32, length, x, y) : dot_of_type(dtype, length, x, y);
}

#endif
