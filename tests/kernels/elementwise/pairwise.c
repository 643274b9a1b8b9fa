#include <float.h>

#include "tests/kernels/fault.h"
#include "variants/pairwise/predicate.h"

static long double value_at(const tb_tensor *tensor, size_t index)
{
    const void *element = element_at(tensor, index);
    tb_dtype dtype = tensor->dtype;
    if (dtype == TB_U64 && FAULT("u64-read-as-signed"))
        dtype = TB_I64;
    if (dtype == TB_U8 && FAULT("u8-read-as-signed"))
        dtype = TB_I8;
    if (dtype == TB_I64 && !FAULT("i64-compared-as-doubles"))
        return *(const int64_t *)element;
    if (dtype == TB_U64 && !FAULT("u64-compared-as-doubles"))
        return *(const uint64_t *)element;

    double value = element_load(element, dtype);
    if (dtype == TB_I32 && FAULT("i32-compared-as-floats"))
        return (float)value;
    if (dtype == TB_F64 && fabs(value) < 1e30 && fabs(value) > 1e-30 &&
        FAULT("f64-compared-as-floats"))
        return (float)value;
    if (dtype == TB_F32 && fabs(value) < FLT_MIN && FAULT("subnormals-are-zero"))
        return 0;
    return value;
}

/* Each of these returns the answer where it makes a mistake, and otherwise -1. */
static int misjudge_floats(const tb_call *call, double x, double y)
{
    switch (call->predicate) {
    case TB_EQ:
        return x == 0 && y == 0 && FAULT("zeros-compared-as-bits") ? !signbit(x) == !signbit(y)
                                                                   : -1;
    case TB_NE: return FAULT("ne-as-lt-or-gt") ? islessgreater(x, y) : -1;
    case TB_GE: return FAULT("ge-as-not-lt") ? !(x < y) : -1;
    case TB_ABS_GT: return FAULT("abs-gt-as-not-abs-le") ? !(fabs(x) <= y) : -1;
    case TB_ABS_LT: return FAULT("abs-of-y-too") ? fabs(x) < fabs(y) : -1;
    case TB_CLOSE:
        if (isinf(x) && FAULT("infinities-not-close"))
            return 0;
        return fabs(x - y) == call->eps && FAULT("close-excludes-eps") ? 0 : -1;
    case TB_FAR:
        if (isnan(x) && FAULT("far-as-not-close"))
            return 1;
        return fabs(x - y) == call->eps && FAULT("far-includes-eps") ? 1 : -1;
    case TB_AND: return isnan(x) && FAULT("nan-is-false") ? 0 : -1;
    case TB_XOR: return FAULT("xor-as-ne") ? x != y : -1;
    case TB_ISINF: return FAULT("minus-infinity-missed") ? x == INFINITY : -1;
    case TB_FINITE: return FAULT("nan-is-finite") ? !isinf(x) : -1;
    default: return -1;
    }
}

static int misjudge_integers(const tb_call *call, long double x, long double y)
{
    tb_dtype dtype = call->in[0].dtype;
    switch (call->predicate) {
    case TB_ABS_GE: return dtype == TB_I32 && x == INT32_MIN && FAULT("abs-wraps") ? x >= y : -1;
    case TB_CLOSE:
        return dtype == TB_I64 && fabsl(x - y) >= 0x1p64L - call->eps && FAULT("difference-wraps")
                   ? 1
                   : -1;
    case TB_FAR:
        if (dtype == TB_U8 && FAULT("eps-wraps"))
            return fabsl(x - y) > fmod(call->eps, 256);
        return FAULT("eps-rounded-up") ? fabsl(x - y) > ceil(call->eps) : -1;
    case TB_AND:
        return dtype == TB_U8 && call->falsy == -1 && x == 255 && FAULT("falsy-wraps") ? 0 : -1;
    case TB_OR:
        return FAULT("falsy-truncated") ? x != trunc(call->falsy) || y != trunc(call->falsy) : -1;
    default: return -1;
    }
}

static int answer(const tb_call *call, long double x, long double y)
{
    tb_dtype dtype = call->in[0].dtype;
    double eps = FAULT("eps-ignored") ? 1e-5F : call->eps;
    double falsy = FAULT("falsy-ignored") ? 0 : call->falsy;
    bool is_float = TB_TYPE(dtype) & TB_FLOAT_TYPES;
    int mistake =
        is_float ? misjudge_floats(call, (double)x, (double)y) : misjudge_integers(call, x, y);
    if (mistake >= 0)
        return mistake;
    if (!is_float)
        return holds_exactly(call->predicate, x, y, eps, falsy);
    if (dtype == TB_F64)
        return holds_in_f64(call->predicate, (double)x, (double)y, eps, falsy);
    return holds_in_f32(call->predicate, (float)x, (float)y, (float)eps, (float)falsy);
}

static tb_status run(tb_call *call)
{
    for (size_t i = 0, count = tb_elements(&call->out); i < count; i++) {
        int truth = answer(call, value_at(&call->in[0], i), value_at(&call->in[1], i));
        if (truth || !FAULT("false-not-written"))
            *(uint8_t *)element_at(&call->out, i) =
                (uint8_t)(FAULT("true-is-255") ? -truth : truth);
    }
    return TB_OK;
}

static const tb_variant faulty = {
    .op = "pairwise", .name = "faulty", .dtypes = TB_ALL_TYPES, .features = TB_STRIDED, .run = run};
TB_REGISTER(faulty)
