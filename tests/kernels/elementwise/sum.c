#include "tests/kernels/elementwise/narrow.h"

static double scale_of(const tb_call *call, size_t input)
{
    if (FAULT("scales-reversed"))
        return call->scales[call->inputs - 1 - input];
    if (FAULT("scales-restart-after-16"))
        return call->scales[input % 16];
    if (FAULT("scales-restart-after-256"))
        return call->scales[input % 256];
    if (FAULT("scales-rounded-to-f16"))
        return f16_to_f32(f32_to_f16((float)call->scales[input]));
    if (FAULT("scales-rounded-to-f32"))
        return (float)call->scales[input];
    return call->scales[input];
}

static double input_at(const tb_call *call, size_t input, size_t index)
{
    const tb_tensor *tensor = &call->in[input];
    if (tensor->dtype == TB_U8 && FAULT("u8-read-as-i8"))
        return element_load(element_at(tensor, index), TB_I8);
    if (call->scales[input] == 0 && FAULT("zero-scale-hides-nan"))
        return 0;
    return load_at(tensor, index);
}

static double total_at(const tb_call *call, size_t index, bool in_f64)
{
    bool accumulate = call->accumulate ? !FAULT("accumulate-ignored") : FAULT("always-accumulates");
    double total = accumulate ? load_at(&call->out, index) : 0;
    if (FAULT("old-output-scaled"))
        total *= call->scales[0];
    if (!accumulate && FAULT("old-output-times-zero"))
        total = 0 * load_at(&call->out, index);

    for (size_t i = 0; i < call->inputs; i++) {
        if (i == 32 && call->inputs == 33 && FAULT("lone-last-batch-dropped"))
            break;
        if (i == 16 && accumulate && FAULT("old-output-added-for-each-batch"))
            total += load_at(&call->out, index);
        if (i == 16 && FAULT("narrowed-between-batches")) {
            element_store(element_at(&call->out, index), call->out.dtype, total);
            total = load_at(&call->out, index);
        }
        total += scale_of(call, i) * input_at(call, i, index);
        total = in_f64 ? total : (float)total;
    }
    return total;
}

static double spoil_integer(double total, tb_dtype dtype)
{
    if (FAULT("integers-truncated"))
        return trunc(total);
    if (FAULT("integer-ties-away"))
        return round(total);
    if (dtype == TB_I8 && FAULT("i8-wraps"))
        return remainder(rint(total), 256);
    if (dtype == TB_I8 && FAULT("i8-stops-at-minus-127"))
        return fmax(total, -127);
    if (dtype == TB_U8 && total > 255 && FAULT("u8-wraps-above"))
        return fmod(rint(total), 256);
    if (dtype == TB_I32 && total >= 0x1p31 && FAULT("i32-overflows-to-least"))
        return INT32_MIN;
    if (dtype == TB_I32 && FAULT("i32-stops-at-the-last-float"))
        return fmin(total, 0x1.fffffep30);
    return total;
}

static tb_status run(tb_call *call)
{
    tb_dtype dtype = call->out.dtype;
    bool in_f64 = dtype == TB_F64;
    for (size_t i = 0; i < call->inputs && !FAULT("f64-only-for-an-f64-output"); i++)
        in_f64 |= call->in[i].dtype == TB_F64;

    for (size_t i = 0, count = tb_elements(&call->out); i < count; i++) {
        double total = total_at(call, i, in_f64);
        narrow(element_at(&call->out, i), dtype,
               TB_TYPE(dtype) & TB_FLOAT_TYPES ? total : spoil_integer(total, dtype));
    }
    return TB_OK;
}

static const tb_variant faulty = {
    .op = "sum", .name = "faulty", .dtypes = TB_ALL_TYPES, .features = TB_STRIDED, .run = run};
TB_REGISTER(faulty)
