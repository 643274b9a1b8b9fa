#include <float.h>

#include "tests/kernels/elementwise/narrow.h"

static double rounded_to(tb_dtype dtype, double value)
{
    union {
        double f64;
        float f32;
        uint16_t half;
    } element;
    element_store(&element, dtype, value);
    return element_load(&element, dtype);
}

static double add(const tb_call *call, double x, double y)
{
    tb_dtype x_type = call->in[0].dtype, y_type = call->in[1].dtype, type = call->out.dtype;
    bool in_f64 = x_type == TB_F64 || y_type == TB_F64 || type == TB_F64;
    if (FAULT("inputs-narrowed-first"))
        x = rounded_to(type, x);
    if (FAULT("rounded-to-the-inputs-type") && x_type == y_type)
        return rounded_to(x_type, x + y);
    if (FAULT("f64-only-for-f64-inputs"))
        in_f64 = x_type == TB_F64 || y_type == TB_F64;
    if (FAULT("f64-only-for-an-f64-output"))
        in_f64 = type == TB_F64;
    if (FAULT("subnormal-inputs-are-zero") && fabs(x) < FLT_MIN)
        x = copysign(0, x);
    if (FAULT("zero-loses-its-sign"))
        x += 0.0;
    return in_f64 ? x + y : (float)x + (float)y;
}

static tb_status run(tb_call *call)
{
    tb_tensor y = call->in[1];
    size_t count = tb_elements(&call->out);
    if (FAULT("tail-dropped") && count > 64)
        count -= count % 4;
    if (FAULT("last-of-a-large-array-dropped") && count > 100000)
        count--;
    if (FAULT("broadcast-column-taken-for-a-scalar") && y.axes == 2 && y.stride[1] == 0)
        y.stride[0] = 0;
    if (FAULT("step-ignored") && y.axes > 0 && y.stride[y.axes - 1] == 2)
        y.stride[y.axes - 1] = 1;
    /* A pattern of three that starts afresh with each block of a power of two. */
    size_t period = FAULT("short-row-restarts") && y.axes == 2 && !y.stride[0] && y.shape[1] == 3
                        ? 2048
                        : count;

    for (size_t i = 0; i < count; i++)
        narrow(element_at(&call->out, i), call->out.dtype,
               add(call, load_at(&call->in[0], i), load_at(&y, i % period)));
    if (FAULT("gap-written") && call->out.axes > 0 && count > 1 &&
        call->out.stride[call->out.axes - 1] == 2)
        memset((char *)call->out.data + tb_size_of(call->out.dtype), 0, 1);
    return TB_OK;
}

static const tb_variant faulty = {
    .op = "add", .name = "faulty", .dtypes = TB_FLOAT_TYPES, .features = TB_STRIDED, .run = run};
TB_REGISTER(faulty)
