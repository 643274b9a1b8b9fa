/* A scaled sum of runs of any types, widened as they are loaded and narrowed as they are stored.
 * The file that includes this chooses the arithmetic, by first defining:
 *
 *     real, vreal, REAL                a scalar, a vector of them, and their tb_dtype
 *     SUM_KERNEL                       the name for the rows_kernel
 *     widen(from, dtype)               loads a vreal
 *     narrow(to, value, dtype)         stores one
 *
 * Types are looked at once for a strip of several vectors, whose totals stay in registers. So any
 * mix of types takes one pass, with no loop for each mix. */
#include "variants/elementwise/prefetch.h"
#include "variants/elementwise/sum_kernels.h"
#include "variants/elementwise/weave.h"

enum { LANES = sizeof(vreal) / sizeof(real), STRIP = 8 };
enum { MOST_TERMS = ROWS_BATCH + 1 }; /* with the carry, or the output that is added to */
/* Inputs that come from memory are best read two lines at a time. */
enum { FAR_STRIP = (size_t)2 * ROWS_LINE / sizeof(vreal) };
_Static_assert((int)FAR_STRIP <= STRIP, "the totals must fit");

/* `function(..., dtype)`, compiled for each of SUM_TYPES. */
#define WITH_CONSTANT_TYPE(dtype, function, ...)                                                   \
    ((dtype) == REAL      ? function(__VA_ARGS__, REAL)                                            \
     : (dtype) == TB_F32  ? function(__VA_ARGS__, TB_F32)                                          \
     : (dtype) == TB_F16  ? function(__VA_ARGS__, TB_F16)                                          \
     : (dtype) == TB_BF16 ? function(__VA_ARGS__, TB_BF16)                                         \
     : (dtype) == TB_I8   ? function(__VA_ARGS__, TB_I8)                                           \
     : (dtype) == TB_U8   ? function(__VA_ARGS__, TB_U8)                                           \
                          : function(__VA_ARGS__, TB_I32))

typedef struct {
    const char *data;
    tb_dtype dtype;
    real scale;
} term;

typedef struct {
    term terms[MOST_TERMS];
    size_t count;
    char *out;
    tb_dtype dtype;
    bool is_far; /* it waits for its inputs to come from memory */
    bool stream;
} summation;

SIMD_INLINE void store(char *to, vreal value, bool stream, tb_dtype dtype)
{
    vreal narrowed;
    narrow(stream ? (char *)&narrowed : to, value, dtype);
    if (stream)
        stream_bytes(to, &narrowed, LANES * tb_size_of(dtype));
}

SIMD_INLINE void add_term(vreal *totals, size_t vectors, const term *next, size_t index,
                          bool is_far, tb_dtype dtype)
{
    const char *from = next->data + index * tb_size_of(dtype);
    if (is_far)
        prefetch_bytes(from + BATCH_LEAD, vectors * LANES * tb_size_of(dtype));
    SIMD_UNROLL
    for (size_t v = 0; v < vectors; v++)
        totals[v] += next->scale * widen(from + v * LANES * tb_size_of(dtype), dtype);
}

SIMD_INLINE void store_totals(const vreal *totals, size_t vectors, char *out, size_t index,
                              bool stream, tb_dtype dtype)
{
    char *to = out + index * tb_size_of(dtype);
    SIMD_UNROLL
    for (size_t v = 0; v < vectors; v++)
        store(to + v * LANES * tb_size_of(dtype), totals[v], stream, dtype);
}

SIMD_INLINE void sum_vectors(const summation *sum, size_t index, size_t vectors, bool is_far)
{
    /* Adding to -0 changes nothing, whereas +0 would lose the sign of a sum of negative zeros. */
    vreal totals[STRIP];
    SIMD_UNROLL
    for (size_t v = 0; v < vectors; v++)
        totals[v] = -(vreal){0};
    /* Each term needs loads of its own. A prefetcher learns a stride for each instruction, and
     * would take the distance between equal arrays for one. That halves a Zen 5's speed. */
    SIMD_UNROLL
    for (size_t i = 0; i < MOST_TERMS; i++) {
        if (i == sum->count)
            break;
        WITH_CONSTANT_TYPE(sum->terms[i].dtype, add_term, totals, vectors, &sum->terms[i], index,
                           is_far);
    }
    if (sum->stream)
        WITH_CONSTANT_TYPE(sum->dtype, store_totals, totals, vectors, sum->out, index, true);
    else
        WITH_CONSTANT_TYPE(sum->dtype, store_totals, totals, vectors, sum->out, index, false);
}

__attribute__((noinline)) static void sum_one_vector(const summation *sum, size_t index)
{
    sum_vectors(sum, index, 1, false);
}

/* Less than a vector goes through copies, since the next byte may be inaccessible. */
static void sum_remainder(summation *sum, size_t index, size_t count)
{
    vreal padded[MOST_TERMS], result;
    for (size_t i = 0; i < sum->count; i++) {
        size_t size = tb_size_of(sum->terms[i].dtype);
        padded[i] = (vreal){0};
        sum->terms[i].data = memcpy(&padded[i], sum->terms[i].data + index * size, count * size);
    }
    size_t size = tb_size_of(sum->dtype);
    char *out = sum->out + index * size;
    sum->out = (char *)&result;
    sum_one_vector(sum, 0);
    memcpy(out, &result, count * size);
}

/* Only the last span of a run can have a remainder. */
static void sum_span(summation *sum, size_t index, size_t end)
{
    const size_t far_strip = (size_t)FAR_STRIP * LANES, strip = (size_t)STRIP * LANES;
    for (; sum->is_far && index + far_strip <= end; index += far_strip)
        sum_vectors(sum, index, FAR_STRIP, true);
    for (; index + strip <= end; index += strip)
        sum_vectors(sum, index, STRIP, false);
    for (; index + LANES <= end; index += LANES)
        sum_one_vector(sum, index);
    if (index < end)
        sum_remainder(sum, index, end - index);
}

/* Narrower types take longer to widen than to fetch. */
static bool has_only_wide_terms(const summation *sum)
{
    for (size_t i = 0; i < sum->count; i++)
        if (tb_size_of(sum->terms[i].dtype) < sizeof(float))
            return false;
    return true;
}

/* Every batch but the last leaves its totals, not yet narrowed, in the carry. */
void SUM_KERNEL(const tb_call *call, const rows_run *run)
{
    summation sum;
    sum.count = 0;
    if (run->first > 0)
        sum.terms[sum.count++] = (term){run->carry, REAL, 1};
    else if (call->accumulate)
        sum.terms[sum.count++] = (term){run->out, call->out.dtype, 1};
    for (size_t i = 0, input = run->first; i < run->inputs; i++, input++) {
        real scale = call->scales ? (real)call->scales[input] : 1;
        sum.terms[sum.count++] = (term){run->in[i], call->in[input].dtype, scale};
    }
    bool last = run->first + run->inputs == call->inputs;
    sum.out = last ? run->out : run->carry;
    sum.dtype = last ? call->out.dtype : REAL;
    sum.is_far = run->stream && run->prefetches && has_only_wide_terms(&sum);
    sum.stream = last && run->stream;
    for (weave span = sum.is_far ? weave_start(run, weave_turn(sizeof(real))) : weave_none(run);
         span.begin < run->length; weave_next(&span))
        sum_span(&sum, span.begin, span.end);
}
