/* Naive: every index is turned into coordinates, and those into an address in each operand, as
 * libnd4j does for tensors that it cannot walk as arrays. That takes any layout, and costs a
 * division for each axis of each operand of each element. */
#include <float.h>

#include "variants/element.h"
#include "variants/pairwise/predicate.h"

_Static_assert(LDBL_MANT_DIG >= 64, "long double must hold a 64-bit integer");

static long double load_integer(const void *element, tb_dtype dtype)
{
    if (dtype == TB_I64)
        return *(const int64_t *)element;
    if (dtype == TB_U64)
        return *(const uint64_t *)element;
    return element_load(element, dtype);
}

static bool holds(const tb_call *call, const void *x, const void *y)
{
    tb_dtype dtype = call->in[0].dtype;
    if (dtype == TB_F64)
        return holds_in_f64(call->predicate, element_load(x, dtype), element_load(y, dtype),
                            call->eps, call->falsy);
    if (TB_TYPE(dtype) & TB_FLOAT_TYPES)
        return holds_in_f32(call->predicate, (float)element_load(x, dtype),
                            (float)element_load(y, dtype), (float)call->eps, (float)call->falsy);
    return holds_exactly(call->predicate, load_integer(x, dtype), load_integer(y, dtype), call->eps,
                         call->falsy);
}

static tb_status run(tb_call *call)
{
    const tb_tensor *x = &call->in[0], *y = &call->in[1], *out = &call->out;
    size_t elements = tb_elements(out);
    for (size_t i = 0; i < elements; i++) {
        uint8_t *answer = tb_locate(out, out->axes, i);
        *answer = holds(call, tb_locate(x, x->axes, i), tb_locate(y, y->axes, i));
    }
    return TB_OK;
}

static const tb_variant naive = {
    .op = "pairwise",
    .name = "naive",
    .summary = "the definition, turning every index into coordinates",
    .order = 1,
    .dtypes = TB_ALL_TYPES,
    .features = TB_STRIDED,
    .run = run,
};
TB_REGISTER(naive)
