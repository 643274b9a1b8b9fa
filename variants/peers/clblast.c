/* CLBlast, with the tuning that it ships for the device. Its half-precision GEMM also sums in half
 * precision, so that is left out. */
#include "variants/gpu/blas.h"
#include "variants/gpu/job.h"

enum { COLUMN_MAJOR = 102, PLAIN = 111 /* and then transposed */ };

#define GEMM(real)                                                                                 \
    struct {                                                                                       \
        int (*one)(int layout, int transpose_a, int transpose_b, size_t m, size_t n, size_t k,     \
                   real alpha, void *a, size_t a_start, size_t a_leading, void *b, size_t b_start, \
                   size_t b_leading, real beta, void *c, size_t c_start, size_t c_leading,         \
                   void **queue, void *event, void *scratch);                                      \
        int (*many)(int layout, int transpose_a, int transpose_b, size_t m, size_t n, size_t k,    \
                    real alpha, void *a, size_t a_start, size_t a_leading, size_t a_stride,        \
                    void *b, size_t b_start, size_t b_leading, size_t b_stride, real beta,         \
                    void *c, size_t c_start, size_t c_leading, size_t c_stride, size_t count,      \
                    void **queue, void *event);                                                    \
    }

typedef int scratch_sizer(int layout, int transpose_a, int transpose_b, size_t m, size_t n,
                          size_t k, size_t a_start, size_t a_leading, size_t b_start,
                          size_t b_leading, size_t c_start, size_t c_leading, void **queue,
                          size_t *bytes);

static GEMM(float) sgemm;
static GEMM(double) dgemm;
static scratch_sizer *scratch_sizers[2];

static tb_status load(tb_call *call)
{
    static const char *const sonames[] = {"libclblast.so.1", "libclblast.so", NULL};
    static const library_symbol symbols[] = {
        {"CLBlastSgemmWithTempBuffer", &sgemm.one},
        {"CLBlastDgemmWithTempBuffer", &dgemm.one},
        {"CLBlastSgemmStridedBatched", &sgemm.many},
        {"CLBlastDgemmStridedBatched", &dgemm.many},
        {"CLBlastSGemmTempBufferSize", &scratch_sizers[TB_F32]},
        {"CLBlastDGemmTempBufferSize", &scratch_sizers[TB_F64]},
        {0},
    };
    void *library;
    tb_status status = gpu_load_opencl(call);
    if (status == TB_OK)
        status = library_open(call, sonames, "install libclblast1", &library);
    return status == TB_OK ? library_bind(call, library, symbols) : status;
}

static tb_status check(tb_call *call, int error)
{
    return error ? tb_fail(call, TB_ERROR, "CLBlast failed with status %d", error) : TB_OK;
}

#define MULTIPLY(gemm)                                                                             \
    (batch->count == 1                                                                             \
         ? (gemm).one(COLUMN_MAJOR, PLAIN + a.transposed, PLAIN + b.transposed, batch->m,          \
                      batch->n, batch->k, 1, a.memory, a.start, a.leading, b.memory, b.start,      \
                      b.leading, 0, c.memory, c.start, c.leading, queue, NULL, scratch)            \
         : (gemm).many(COLUMN_MAJOR, PLAIN + a.transposed, PLAIN + b.transposed, batch->m,         \
                       batch->n, batch->k, 1, a.memory, a.start, a.leading, a.batch_stride,        \
                       b.memory, b.start, b.leading, b.batch_stride, 0, c.memory, c.start,         \
                       c.leading, c.batch_stride, batch->count, queue, NULL))

static int multiply(const tb_call *call, const gpu_blas_batch *batch)
{
    const gpu_plan *plan = call->state;
    gpu_blas_matrix a = batch->a, b = batch->b, c = batch->c;
    void **queue = &plan->device->queue, *scratch = plan->buffers[plan->scratch.buffer].memory;
    return call->out.dtype == TB_F64 ? MULTIPLY(dgemm) : MULTIPLY(sgemm);
}

static tb_status run(tb_call *call)
{
    int error = 0;
    gpu_blas_batch batch;
    for (size_t first = 0; !error && gpu_blas_next(call, first, &batch); first += batch.count)
        error = multiply(call, &batch);
    return check(call, error);
}

/* Left to itself, CLBlast would allocate its workspace in every call. It also copies a matrix that
 * does not start its buffer, so it gets no margins, which would slow it down. */
static tb_status plan_product(tb_call *call, gpu_plan *plan)
{
    gpu_add_impl(call, ", CLBlast");
    plan->margin = 0;
    tb_status status = gpu_blas_plan(call, plan);
    size_t most = 0, bytes = 0;
    gpu_blas_batch batch;
    for (size_t first = 0;
         status == TB_OK && gpu_blas_next(call, first, &batch) && batch.count == 1; first++) {
        gpu_blas_matrix a = batch.a, b = batch.b, c = batch.c;
        status = check(call, scratch_sizers[call->out.dtype](
                                 COLUMN_MAJOR, PLAIN + a.transposed, PLAIN + b.transposed, batch.m,
                                 batch.n, batch.k, a.start, a.leading, b.start, b.leading, c.start,
                                 c.leading, &plan->device->queue, &bytes));
        most = bytes > most ? bytes : most;
    }
    if (most > 0)
        gpu_place_scratch(plan, TB_U8, most);
    return status;
}

static tb_status prepare(tb_call *call)
{
    return gpu_blas_prepare(call, &gpu_opencl, plan_product, run);
}

static const tb_variant variant = {
    .op = "matmul",
    .name = "clblast",
    .summary = "CLBlast, the tuned OpenCL BLAS",
    .order = 90,
    .dtypes = TB_TYPE(TB_F32) | TB_TYPE(TB_F64),
    .features = TB_STRIDED,
    .device = &gpu_opencl.common,
    .load = load,
    .prepare = prepare,
    .run = run,
    GPU_SHARED_HOOKS,
};
TB_REGISTER(variant)
