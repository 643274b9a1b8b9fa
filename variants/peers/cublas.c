/* cuBLAS, in true f32: its default maths mode leaves TF32 off. Half types may use the tensor cores,
 * with every partial sum kept in f32. */
#include <limits.h>

#include "variants/gpu/blas.h"
#include "variants/gpu/job.h"
#include "variants/gpu/toolkit.h"

enum { COMPUTE_32F = 68, COMPUTE_64F = 70, DEFAULT_ALGORITHM = -1, NO_REDUCED_PRECISION_SUMS = 16 };

static struct {
    int (*create)(void **handle);
    int (*version)(void *handle, int *version);
    int (*set_mode)(void *handle, int mode);
    int (*gemm)(void *handle, int transpose_a, int transpose_b, int m, int n, int k,
                const void *alpha, const void *a, int a_type, int a_leading, long long a_stride,
                const void *b, int b_type, int b_leading, long long b_stride, const void *beta,
                void *c, int c_type, int c_leading, long long c_stride, int count, int compute,
                int algorithm);
} cublas;

static void *handles[GPU_MAX_DEVICES];

static tb_status load(tb_call *call)
{
    static const char *const sonames[] = {"libcublas.so.13", "libcublas.so.12", "libcublas.so.11",
                                          "libcublas.so", NULL};
    static const library_symbol symbols[] = {{"cublasCreate_v2", &cublas.create},
                                             {"cublasGetVersion_v2", &cublas.version},
                                             {"cublasSetMathMode", &cublas.set_mode},
                                             {"cublasGemmStridedBatchedEx", &cublas.gemm},
                                             {0}};
    gpu_device *device;
    void *library;
    tb_status status = gpu_open(call, &gpu_cuda, &device);
    glob_t found = toolkit_find(sonames);
    if (status == TB_OK)
        status = library_open(call, (const char *const *)found.gl_pathv,
                              "install the CUDA toolkit's cuBLAS", &library);
    globfree(&found);
    return status == TB_OK ? library_bind(call, library, symbols) : status;
}

static tb_status check(tb_call *call, int error)
{
    return error ? tb_fail(call, TB_ERROR, "cuBLAS failed with status %d", error) : TB_OK;
}

static tb_status run(tb_call *call)
{
    static const int types[] = {[TB_F32] = 0, [TB_F64] = 1, [TB_F16] = 2, [TB_BF16] = 14};
    const gpu_plan *plan = call->state;
    tb_dtype real = gpu_real_type(call);
    gpu_number one = gpu_real_number(real, 1), zero = gpu_real_number(real, 0);
    size_t size = tb_size_of(call->out.dtype);
    int type = types[call->out.dtype], error = 0;

    gpu_blas_batch batch;
    for (size_t first = 0; !error && gpu_blas_next(call, first, &batch); first += batch.count) {
        gpu_blas_matrix a = batch.a, b = batch.b, c = batch.c;
        if ((batch.m | batch.n | batch.k | batch.count | a.leading | b.leading | c.leading) >
            INT_MAX)
            return tb_fail(call, TB_UNSUPPORTED, "cuBLAS counts in 32 bits");
        error = cublas.gemm(
            handles[plan->device->facts.index], a.transposed, b.transposed, (int)batch.m,
            (int)batch.n, (int)batch.k, &one, (char *)a.memory + a.start * size, type,
            (int)a.leading, (long long)a.batch_stride, (char *)b.memory + b.start * size, type,
            (int)b.leading, (long long)b.batch_stride, &zero, (char *)c.memory + c.start * size,
            type, (int)c.leading, (long long)c.batch_stride, (int)batch.count,
            real == TB_F64 ? COMPUTE_64F : COMPUTE_32F, DEFAULT_ALGORITHM);
    }
    return check(call, error);
}

static tb_status plan_product(tb_call *call, gpu_plan *plan)
{
    void **handle = &handles[plan->device->facts.index];
    int version = 0, error = *handle ? 0 : cublas.create(handle);
    if (!error)
        error = cublas.set_mode(*handle, NO_REDUCED_PRECISION_SUMS);
    if (error)
        return check(call, error);
    cublas.version(*handle, &version);
    gpu_add_impl(call, ", cuBLAS %d.%d.%d", version / 10000, version / 100 % 100, version % 100);
    return gpu_blas_plan(call, plan);
}

static tb_status prepare(tb_call *call)
{
    return gpu_blas_prepare(call, &gpu_cuda, plan_product, run);
}

static const tb_variant variant = {
    .op = "matmul",
    .name = "cublas",
    .summary = "NVIDIA's cuBLAS, without TF32",
    .order = 91,
    .dtypes = TB_FLOAT_TYPES,
    .features = TB_STRIDED,
    .device = &gpu_cuda.common,
    .load = load,
    .prepare = prepare,
    .run = run,
    GPU_SHARED_HOOKS,
};
TB_REGISTER(variant)
