/* Pairwise on plain runs. One loop is compiled for each type and each primitive predicate, and
 * the other predicates are those with the operands exchanged or the answer inverted. */
#include "variants/element.h"
#include "variants/elementwise/pairwise_kernels.h"
#include "variants/elementwise/prefetch.h"
#include "variants/elementwise/vector/predicates.h"
#include "variants/elementwise/weave.h"

enum { STRIP = VECTOR_BYTES }; /* elements that give one vector of answers */

typedef struct {
    tb_predicate primitive;
    enum { X_Y, Y_X, X_X } operands;
    bool inverted;
} recipe;

/* A NaN makes both `lt` and `ge` false, so neither is the inverse of the other. */
static recipe recipe_for_floats(tb_predicate predicate)
{
    switch (predicate) {
    case TB_NE: return (recipe){TB_EQ, X_Y, true};
    case TB_GT: return (recipe){TB_LT, Y_X, false};
    case TB_GE: return (recipe){TB_LE, Y_X, false};
    case TB_ISINF: return (recipe){TB_ISINF, X_X, false};
    case TB_ISNAN: return (recipe){TB_EQ, X_X, true};
    case TB_FINITE: return (recipe){TB_FINITE, X_X, false};
    case TB_NONFINITE: return (recipe){TB_FINITE, X_X, true};
    default: return (recipe){predicate, X_Y, false};
    }
}

static recipe recipe_for_integers(tb_predicate predicate)
{
    switch (predicate) {
    case TB_LE: return (recipe){TB_LT, Y_X, true};
    case TB_GE: return (recipe){TB_LT, X_Y, true};
    case TB_CLOSE: return (recipe){TB_FAR, X_Y, true};
    case TB_ABS_LE: return (recipe){TB_ABS_GT, X_Y, true};
    case TB_ABS_GE: return (recipe){TB_ABS_LT, X_Y, true};
    case TB_FINITE: return (recipe){TB_EQ, X_X, false};
    case TB_ISINF:
    case TB_NONFINITE: return (recipe){TB_EQ, X_X, true};
    default: return recipe_for_floats(predicate);
    }
}

/* ---- Constants ----------------------------------------------------------------------------- */

SIMD_INLINE bool is_float(tb_dtype dtype)
{
    return TB_TYPE(dtype) & TB_FLOAT_TYPES;
}

/* The half types are compared as f32. */
SIMD_INLINE tb_dtype lane_type(tb_dtype dtype)
{
    return dtype == TB_F16 || dtype == TB_BF16 ? TB_F32 : dtype;
}

/* In every lane, the value of the type that is nearest to `value`. */
static vu32 fill_lanes(double value, tb_dtype dtype)
{
    union {
        uint8_t u8;
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
        float f32;
        double f64;
    } element;
    element_store(&element, dtype, value);
    switch (tb_size_of(dtype)) {
    case 1: return (vu32)((vu8){0} + element.u8);
    case 2: return (vu32)((vu16){0} + element.u16);
    case 4: return (vu32){0} + element.u32;
    default: return (vu32)((vu64){0} + element.u64);
    }
}

static bool is_value_of(double value, tb_dtype dtype)
{
    double count = 2 * (double)(UINT64_C(1) << (8 * tb_size_of(dtype) - 1));
    double least = dtype == unsigned_type(dtype) ? 0 : -count / 2;
    return value >= least && value < least + count && value == floor(value);
}

static void set_constants(constants *c, const tb_call *call, tb_dtype dtype)
{
    const vu32 none = {0};
    c->falsy = fill_lanes(call->falsy, dtype);
    if (is_float(dtype)) {
        c->eps = fill_lanes(call->eps, dtype);
        c->infinity = fill_lanes(INFINITY, dtype);
    } else {
        c->eps = fill_lanes(floor(call->eps), unsigned_type(dtype));
        c->never_false = is_value_of(call->falsy, dtype) ? none : ~none;
    }
}

/* ---- The loop ------------------------------------------------------------------------------ */

typedef struct {
    const char *x, *y;
    char *out;
    size_t length;            /* at least STRIP */
    const rows_run *streamed; /* the run, if it is streamed */
    recipe how;
    constants constants;
} comparison;

SIMD_INLINE vu32 load_lanes(const void *from, tb_dtype dtype)
{
    return (vu32)(dtype == TB_F16    ? vf32_load_f16(from)
                  : dtype == TB_BF16 ? vf32_load_bf16(from)
                                     : vf32_load(from));
}

/* A byte of all ones or all zeros for each of STRIP elements. */
SIMD_INLINE vu32 compare_strip(const char *x, const char *y, constants c, tb_predicate primitive,
                               tb_dtype dtype)
{
    const size_t vectors = tb_size_of(lane_type(dtype));
    const size_t bytes = STRIP / vectors * tb_size_of(dtype);
    vu32 masks[2 * sizeof(double)];
    SIMD_UNROLL
    for (size_t v = 0; v < vectors; v++) {
        vu32 a = load_lanes(x + v * bytes, dtype), b = load_lanes(y + v * bytes, dtype);
        masks[v] = is_float(dtype) ? holds_of_floats(primitive, a, b, c, lane_type(dtype))
                                   : holds_of_integers(primitive, a, b, c, dtype);
    }
    /* Each pair is narrowed into one more mask at the end, until one is left over. */
    SIMD_UNROLL
    for (size_t pair = 0; pair + 1 < vectors; pair++)
        masks[vectors + pair] = masks_narrow(masks[2 * pair], masks[2 * pair + 1]);
    return masks[2 * vectors - 2];
}

/* A byte of 1 or 0 for each of STRIP elements, from the i-th on. */
SIMD_INLINE vf32 answers_at(const comparison *job, size_t i, tb_predicate primitive, tb_dtype dtype)
{
    size_t offset = i * tb_size_of(dtype);
    vu32 mask = compare_strip(job->x + offset, job->y + offset, job->constants, primitive, dtype);
    return (vf32)((mask ^ (job->how.inverted ? UINT32_MAX : 0)) & 0x01010101);
}

/* Takes a copy of the job, which no store can change, and which so stays in registers. */
SIMD_INLINE void compare_run(comparison job, tb_predicate primitive, tb_dtype dtype)
{
    const size_t last = job.length - STRIP, size = tb_size_of(dtype);
    if (!job.streamed) {
        for (size_t next = 0; next < job.length; next += STRIP) {
            size_t i = next < last ? next : last; /* the last strip overlaps the one before it */
            vf32_store((float *)(job.out + i), answers_at(&job, i, primitive, dtype));
        }
        return;
    }
    for (weave span = weave_start(job.streamed, weave_turn(size)); span.begin < job.length;
         weave_next(&span))
        for (size_t i = span.begin; i < span.end; i += STRIP) {
            prefetch_bytes(job.x + i * size + PAIR_LEAD, STRIP * size);
            prefetch_bytes(job.y + i * size + PAIR_LEAD, STRIP * size);
            vf32_stream((float *)(job.out + i), answers_at(&job, i, primitive, dtype));
        }
}

#define PRIMITIVE(predicate, types)                                                                \
    case predicate:                                                                                \
        if (TB_TYPE(dtype) & (types))                                                              \
            compare_run(*job, predicate, dtype);                                                   \
        break

SIMD_INLINE void compare_as(const comparison *job, tb_dtype dtype)
{
    switch (job->how.primitive) {
        PRIMITIVE(TB_EQ, TB_ALL_TYPES);
        PRIMITIVE(TB_LT, TB_ALL_TYPES);
        PRIMITIVE(TB_FAR, TB_ALL_TYPES);
        PRIMITIVE(TB_AND, TB_ALL_TYPES);
        PRIMITIVE(TB_OR, TB_ALL_TYPES);
        PRIMITIVE(TB_XOR, TB_ALL_TYPES);
        PRIMITIVE(TB_ABS_LT, TB_ALL_TYPES);
        PRIMITIVE(TB_ABS_GT, TB_ALL_TYPES);
        PRIMITIVE(TB_LE, TB_FLOAT_TYPES);
        PRIMITIVE(TB_CLOSE, TB_FLOAT_TYPES);
        PRIMITIVE(TB_ABS_LE, TB_FLOAT_TYPES);
        PRIMITIVE(TB_ABS_GE, TB_FLOAT_TYPES);
        PRIMITIVE(TB_ISINF, TB_FLOAT_TYPES);
        PRIMITIVE(TB_FINITE, TB_FLOAT_TYPES);
    default: break;
    }
}

/* A function for each type compiles faster than one for all. */
#define DEFINE_COMPARE(name, dtype)                                                                \
    static void name(const comparison *job)                                                        \
    {                                                                                              \
        compare_as(job, dtype);                                                                    \
    }

DEFINE_COMPARE(compare_f32, TB_F32)
DEFINE_COMPARE(compare_f64, TB_F64)
DEFINE_COMPARE(compare_f16, TB_F16)
DEFINE_COMPARE(compare_bf16, TB_BF16)
DEFINE_COMPARE(compare_i8, TB_I8)
DEFINE_COMPARE(compare_u8, TB_U8)
DEFINE_COMPARE(compare_i16, TB_I16)
DEFINE_COMPARE(compare_u16, TB_U16)
DEFINE_COMPARE(compare_i32, TB_I32)
DEFINE_COMPARE(compare_u32, TB_U32)
DEFINE_COMPARE(compare_i64, TB_I64)
DEFINE_COMPARE(compare_u64, TB_U64)

static void (*const compare[])(const comparison *job) = {
    [TB_F32] = compare_f32,   [TB_F64] = compare_f64, [TB_F16] = compare_f16,
    [TB_BF16] = compare_bf16, [TB_BOOL] = compare_u8, [TB_I8] = compare_i8,
    [TB_U8] = compare_u8,     [TB_I16] = compare_i16, [TB_U16] = compare_u16,
    [TB_I32] = compare_i32,   [TB_U32] = compare_u32, [TB_I64] = compare_i64,
    [TB_U64] = compare_u64,
};

/* Less than a strip goes through copies, since the next byte may be inaccessible. */
static void compare_few(comparison job, tb_dtype dtype)
{
    char x[STRIP * sizeof(double)] = {0}, y[sizeof x] = {0}, answers[STRIP], *out = job.out;
    size_t count = job.length;
    job.x = memcpy(x, job.x, count * tb_size_of(dtype));
    job.y = memcpy(y, job.y, count * tb_size_of(dtype));
    job.out = answers;
    job.length = STRIP;
    compare[dtype](&job);
    memcpy(out, answers, count);
}

void SIMD_NAME(pairwise_kernel)(const tb_call *call, const rows_run *run)
{
    tb_dtype dtype = call->in[0].dtype;
    comparison job;
    job.how = (is_float(dtype) ? recipe_for_floats : recipe_for_integers)(call->predicate);
    job.x = run->in[job.how.operands == Y_X];
    job.y = run->in[job.how.operands == X_Y];
    job.out = run->out;
    job.length = run->length;
    job.streamed = run->stream ? run : NULL;
    if (job.how.primitive > TB_GE) /* the plain comparisons need none */
        set_constants(&job.constants, call, dtype == TB_BOOL ? TB_U8 : lane_type(dtype));
    if (run->length < STRIP)
        compare_few(job, dtype);
    else
        compare[dtype](&job);
}
