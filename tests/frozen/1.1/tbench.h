/* tbench.h: the whole contract between tbench and a kernel, built in or a user's own.
 *
 * A variant is a constant tb_variant and one TB_REGISTER line. tbench calls its hooks in this
 * order, from one thread, and times `run` and `wait` alone:
 *
 *     load   { prepare  { pack...  upload  { run... wait }...  download }...  release }...
 *     once     for each problem
 *
 * That is for a variant on a device. On the host, `upload` and `download` are timed with each
 * `run`.
 */
#ifndef TBENCH_H
#define TBENCH_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Within one version, enums and structs only ever grow at their end. A field that is added to
 * tb_variant comes with a bit in its `features`, and tbench reads it only where that is set. */
#define TB_CONTRACT 1

enum { TB_MAX_AXES = 32, TB_MAX_INPUTS = 1024, TB_MAX_PARAMS = 8, TB_MAX_TEXT = 512 };

/* ---- Tensors ------------------------------------------------------------------------------- */

typedef enum {
    TB_F32,
    TB_F64,
    TB_F16,
    TB_BF16,
    TB_BOOL, /* one byte, 0 or 1 */
    TB_I8,
    TB_U8,
    TB_I16,
    TB_U16,
    TB_I32,
    TB_U32,
    TB_I64,
    TB_U64,

    /* Quantised weights, in blocks as ggml stores them. A tensor of these is seen as bytes, so its
     * last axis is the bytes of a row. It is aligned to 2. */
    TB_Q8_0,
    TB_Q4_0,
    TB_Q4_K,
    TB_Q6_K,
} tb_dtype;

/* Sets of types. */
#define TB_TYPE(dtype) (1U << (dtype))
#define TB_FLOAT_TYPES (TB_TYPE(TB_BOOL) - 1)
#define TB_ALL_TYPES (TB_TYPE(TB_U64 + 1) - 1) /* but for the quantised ones */
#define TB_QUANTISED_TYPES (TB_TYPE(TB_Q6_K + 1) - TB_TYPE(TB_Q8_0))

/* A view of memory. It is aligned to its element and no further, and the bytes on either side of
 * it may be inaccessible. Operands never overlap. */
typedef struct {
    void *data; /* element [0, ..., 0] */
    tb_dtype dtype;
    int axes; /* 0 for a scalar */
    size_t shape[TB_MAX_AXES];
    ptrdiff_t stride[TB_MAX_AXES]; /* in elements; may be negative, and is 0 where broadcast */
} tb_tensor;

static inline size_t tb_size_of(tb_dtype dtype)
{
    static const unsigned char bytes[] = {4, 8, 2, 2, 1, 1, 1, 2, 2, 4, 4, 8, 8};
    return dtype <= TB_U64 ? bytes[dtype] : 1;
}

static inline size_t tb_elements(const tb_tensor *tensor)
{
    size_t count = 1;
    for (int axis = 0; axis < tensor->axes; axis++)
        count *= tensor->shape[axis];
    return count;
}

/* Row-major, with no gaps and no broadcasting: a plain array of tb_elements(tensor). */
static inline bool tb_is_contiguous(const tb_tensor *tensor)
{
    size_t step = 1;
    for (int axis = tensor->axes - 1; axis >= 0; axis--) {
        if (tensor->shape[axis] > 1 && tensor->stride[axis] != (ptrdiff_t)step)
            return false;
        step *= tensor->shape[axis];
    }
    return true;
}

/* The address of the index-th position, in row-major order, of the first `axes` axes. With all the
 * axes that is an element; with all but two it is one matrix of a batch. */
static inline void *tb_locate(const tb_tensor *tensor, int axes, size_t index)
{
    ptrdiff_t offset = 0;
    for (int axis = axes - 1; axis >= 0; axis--) {
        offset += (ptrdiff_t)(index % tensor->shape[axis]) * tensor->stride[axis];
        index /= tensor->shape[axis];
    }
    return (char *)tensor->data + offset * (ptrdiff_t)tb_size_of(tensor->dtype);
}

/* ---- The machine --------------------------------------------------------------------------- */

/* TB_AVX2 includes FMA and F16C. TB_AVX512 adds AVX-512 F, BW, DQ and VL to those. */
typedef enum { TB_PORTABLE, TB_AVX2, TB_AVX512, TB_NEON } tb_isa;

/* What a CPU may have beyond its tb_isa. */
enum {
    TB_CPU_AVX_VNNI = 1 << 0,
    TB_CPU_AVX512_VNNI = 1 << 1,
    TB_CPU_AVX512_BF16 = 1 << 2,
    TB_CPU_AMX = 1 << 3,
    TB_CPU_DOTPROD = 1 << 4,
    TB_CPU_I8MM = 1 << 5,
    TB_CPU_SVE = 1 << 6,
    TB_CPU_SME = 1 << 7,
};

typedef void tb_task(void *argument, int thread, int threads);

typedef struct {
    tb_isa isa;        /* the best instruction set that the CPU has and --isa allows */
    size_t l1, l2, l3; /* bytes in one data cache of each level; never 0 */

    /* Runs `task` on 1 to call->threads pinned, persistent threads, the caller being thread 0, and
     * returns when all have finished. Inside a task, `barrier` waits for all of its threads. */
    void (*parallel)(int threads, tb_task *task, void *argument);
    void (*barrier)(void);

    /* Zeroed, page-aligned memory, in huge pages where offered, or NULL. It is for `prepare` to
     * ask for, and tbench frees it after `release`. */
    void *(*scratch)(size_t bytes);

    unsigned extensions; /* the TB_CPU_ bits that go with `isa` */
    int cores_per_l3;    /* so many threads with successive numbers share one */
} tb_machine;

/* ---- A call -------------------------------------------------------------------------------- */

typedef enum {
    TB_OK,
    TB_UNSUPPORTED, /* not for this problem */
    TB_UNAVAILABLE, /* not on this machine */
    TB_ERROR,
    TB_WRONG, /* the variant caught itself out, as with a spoilt margin in device memory */
} tb_status;

/* Every predicate is false of a NaN, except ne, isnan and nonfinite; to and, or and xor a NaN is
 * true. Integers are judged exactly: neither |x| nor |x - y| wraps. */
typedef enum {
    TB_EQ,
    TB_NE,
    TB_LT,
    TB_LE,
    TB_GT,
    TB_GE,
    TB_CLOSE, /* x == y or |x - y| <= eps */
    TB_FAR,   /* |x - y| > eps */
    TB_AND,   /* these three take an operand for true when it differs from falsy */
    TB_OR,
    TB_XOR,
    TB_ABS_LT, /* these four compare |x| with y */
    TB_ABS_LE,
    TB_ABS_GT,
    TB_ABS_GE,
    TB_ISINF, /* these four ignore y */
    TB_ISNAN,
    TB_FINITE,
    TB_NONFINITE,
} tb_predicate;

/* One of a problem's sizes or settings: a number, or a list of them. A flag is 0 or 1. */
typedef struct {
    const char *name;
    const double *values;
    size_t count;
} tb_attribute;

/* Inputs arrive already broadcast, so an axis has one length in all the operands that share it.
 *
 *     op        in                                          out
 *     matmul    A[..., M, K], B[..., K, N]                  C[..., M, N]
 *     dense     X[M, K], W[N, K], bias[N], (addend[M, N])   Y[M, N]
 *     add       x, y                                        x + y
 *     sum       1 to TB_MAX_INPUTS tensors                  the sum of scales[i] * in[i]
 *     pairwise  x, y of one type                            predicate(x, y) as TB_BOOL
 *     softmax   x[..., cols]                                y[..., cols]
 *     rmsnorm   x[..., cols], weight[cols]                  y[..., cols]
 *     attention Q[H, Q, D], K[Hkv, K, D], V[Hkv, K, D]      out[H, Q, D]
 *     qmatmul   X[M, K], quantised W[N, bytes in a row]     Y[M, N]
 *     op file   its const arrays, in order                  its other arrays, in `outs`
 *
 * rmsnorm has the attribute "eps", and attention "causal". An op file's are its sizes and scalars.
 *
 * The operands of matmul and dense have one type. Arithmetic is f64 if any operand is, and
 * otherwise f32. It is narrowed to the output's type at the end, to nearest even, and integers
 * saturate. The output holds garbage on entry unless `accumulate` is set. */
typedef struct {
    /* The problem. `data` is NULL in prepare, and may differ from one run to the next. */
    const tb_tensor *in;
    size_t inputs;
    tb_tensor out;
    bool relu;              /* dense */
    bool accumulate;        /* sum: add into the output */
    const double *scales;   /* sum */
    tb_predicate predicate; /* pairwise */
    double eps, falsy;      /* pairwise; both exact in the arithmetic's type */

    /* What the variant may use. */
    const tb_machine *machine;
    int threads;
    long params[TB_MAX_PARAMS]; /* in the order of tb_variant.params */
    const char *library;        /* from --library, or NULL */
    int device;                 /* from --device, or -1: the first GPU, else the first device */

    /* The variant's own to set. */
    void *state;               /* kept from prepare to release */
    const char *source;        /* code generated in prepare, for --dump to save */
    char impl[TB_MAX_TEXT];    /* what really runs; set it in load or prepare */
    char warning[TB_MAX_TEXT]; /* what spoils the measurement, if anything; likewise */
    char reason[TB_MAX_TEXT];  /* why a hook did not return TB_OK */

    /* More of the problem. */
    const char *op;
    const tb_tensor *outs; /* all the outputs, of which `out` is the first */
    size_t outputs;
    const tb_attribute *attributes;
    size_t attribute_count;

    /* Weights that are prepared beforehand. Bit i of `constants` is set if the problem calls in[i]
     * constant. A variant with TB_PACKS may then set `packed_bytes` in prepare. tbench provides
     * that much at `packed`, zeroed and aligned to 64, for `pack` to fill and `run` to read. `pack`
     * may lower `packed_bytes` to what it has used. */
    unsigned constants;
    size_t packed_bytes;
    void *packed; /* may differ from one run to the next */
} tb_call;

static inline bool tb_is_op(const tb_call *call, const char *name)
{
    return __builtin_strcmp(call->op, name) == 0;
}

/* The first value of an attribute, or 0 if the problem has none of that name. */
static inline double tb_attribute_of(const tb_call *call, const char *name)
{
    for (size_t i = 0; i < call->attribute_count; i++)
        if (__builtin_strcmp(call->attributes[i].name, name) == 0)
            return call->attributes[i].values[0];
    return 0;
}

/* For a hook that gives up: `return tb_fail(call, TB_UNSUPPORTED, "K must be even");` */
__attribute__((format(printf, 3, 4))) static inline tb_status
tb_fail(tb_call *call, tb_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(call->reason, sizeof call->reason, format, arguments);
    va_end(arguments);
    return status;
}

/* ---- Devices ------------------------------------------------------------------------------- */

typedef struct {
    int index; /* as --device counts */
    bool is_gpu;
    char name[128], driver[128];
    double memory;                   /* bytes */
    double gflops, gflops_f64, gbps; /* FMA peaks and copy bandwidth; 0 where not measured */
    double cache, cache_gbps;        /* the last cache's bytes, and the bandwidth within it */
} tb_device;

/* A way to reach devices, such as OpenCL. `describe` needs no `load` before it, and answers
 * TB_UNAVAILABLE when call->device is not there. */
typedef struct {
    const char *name;
    const char *source_suffix; /* of the file that call->source is saved in, such as ".cl" */
    tb_status (*describe)(tb_call *call, bool measure_ceilings, tb_device *device);
} tb_device_api;

/* ---- A variant ----------------------------------------------------------------------------- */

enum {
    TB_THREADED = 1, /* uses call->threads; otherwise it runs once, with 1 */
    TB_STRIDED = 2,  /* takes any --layout; otherwise each operand is stored row-major */
    TB_SLOW = 4,     /* unless it is named, it sits out problems of over 10^10 flops */
    TB_STEP = 8,     /* it has a `step` */
    TB_CAVEATS = 16, /* it has `caveats` */
    TB_PACKS = 32,   /* it has `pack` */
};

/* A whole number that --param can sweep. A preset of 0 leaves the choice to the variant, and may
 * lie below `least`. */
typedef struct {
    const char *name, *summary;
    long preset, least, most;
} tb_param;

/* A variant as a step of a ladder: it changes one thing in another. Reports give its gain over that
 * one. The last two are optional, and are for `tbench explain`. */
typedef struct {
    const char *builds_on;  /* the other's name */
    const char *wins_at;    /* a --size at which the change pays */
    const char *experiment; /* a sentence, and on the next line its command */
} tb_step;

/* What a variant gives up for speed, as the keys values= and tolerance= would say it. */
typedef struct {
    bool finite, normal; /* it takes only such values */
    double tolerance;    /* the largest error, as a share of the output's largest value */
} tb_caveats;

typedef tb_status tb_hook(tb_call *call);

typedef struct {
    const char *op, *name, *alias, *summary;
    int order;         /* place in listings: 1 to 49 ladder, 50 fast, 60 devices, 80 peers */
    unsigned dtypes;   /* the types it takes; 0 means f32 alone */
    unsigned features; /* TB_THREADED and its like */
    tb_param params[TB_MAX_PARAMS];
    const tb_device_api *device; /* NULL for a variant that computes on the host */

    /* All but `run` are optional. */
    tb_hook *load;     /* finds a library or driver; sees no problem */
    tb_hook *prepare;  /* plans, builds and allocates; sees shapes but no data */
    tb_hook *upload;   /* copies the inputs and the output to a device */
    tb_hook *run;      /* does, or enqueues, all the work */
    tb_hook *wait;     /* returns when all that was enqueued is done */
    tb_hook *download; /* copies the output back */
    tb_hook *release;  /* follows every prepare, even one that failed */

    tb_step step;       /* with TB_STEP */
    tb_caveats caveats; /* with TB_CAVEATS */

    /* With TB_PACKS: fills call->packed from the constant inputs, off the clock. No other operand
     * has data. It is called for each copy that tbench keeps, and again when the inputs change. */
    tb_hook *pack;
} tb_variant;

void tb_register(int contract, const tb_variant *variant);

#define TB_REGISTER(variant)                                                                       \
    __attribute__((constructor)) static void register_##variant(void)                              \
    {                                                                                              \
        tb_register(TB_CONTRACT, &(variant));                                                      \
    }

#ifdef __cplusplus
}
#endif

#endif
