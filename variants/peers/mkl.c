/* Intel's oneMKL. */
#include <dlfcn.h>
#include <string.h>

#include "variants/library.h"
#include "variants/peers/blas.h"

/* MKLVersion, with room to spare: its tail differs from one release to another. */
typedef struct {
    int major, minor, update;
    const char *rest[16];
} mkl_version;

/* In multiply-adds. Up to here MKL has quicker ways than its gemm, which spend less on checks and
 * on choosing: a kernel that it generates, on Intel's CPUs, and else its direct call. Neither has
 * threads. */
static const double MOST_WORK_FOR_THREADS = 1 << 18, MOST_WORK = 1 << 21;

typedef void mkl_kernel(void *generator, void *a, void *b, void *c);
typedef void mkl_direct(const char *a_form, const char *b_form, const int *m, const int *n,
                        const int *k, const void *alpha, const void *a, const int *lda,
                        const void *b, const int *ldb, const void *beta, void *c, const int *ldc,
                        const int *is_serial);

static void *library;
static void (*set_num_threads)(int);

/* A worker has one problem at a time. */
static struct {
    blas_product product;
    void *generator;
    mkl_kernel *kernel;
    mkl_direct *direct;
    bool is_f64, has_epilogue;
} shortcut;

static tb_status load(tb_call *call)
{
    static const char *const sonames[] = {"libmkl_rt.so", "libmkl_rt.so.3", "libmkl_rt.so.2", NULL};
    enum { GNU_THREADING = 3 };
    int (*set_threading_layer)(int);
    void (*get_version)(mkl_version *);
    const library_symbol symbols[] = {{"MKL_Set_Threading_Layer", &set_threading_layer},
                                      {"MKL_Set_Num_Threads", &set_num_threads},
                                      {"MKL_Get_Version", &get_version},
                                      {0}};
    tb_status status = blas_open(
        call, sonames, "install conda-forge's mkl and put it on LD_LIBRARY_PATH", &library);
    if (status || (status = library_bind(call, library, symbols)))
        return status;

    /* This process has an OpenMP runtime already, and Intel's own would be a second. */
    set_threading_layer(GNU_THREADING);
    mkl_version version;
    get_version(&version);
    (void)snprintf(call->impl, sizeof call->impl, "MKL %d.%d", version.major, version.update);
    return TB_OK;
}

#define GENERATOR(real)                                                                            \
    int (*)(void **, int order, int a_form, int b_form, int m, int n, int k, real alpha, int lda,  \
            int ldb, real beta, int ldc)

static void generate_kernel(const blas_product *p)
{
    void *create = dlsym(library, shortcut.is_f64 ? "mkl_cblas_jit_create_dgemm"
                                                  : "mkl_cblas_jit_create_sgemm");
    mkl_kernel *(*get_kernel)(void *) = (mkl_kernel * (*)(void *))
        dlsym(library, shortcut.is_f64 ? "mkl_jit_get_dgemm_ptr" : "mkl_jit_get_sgemm_ptr");
    int (*destroy)(void *) = (int (*)(void *))dlsym(library, "mkl_jit_destroy");
    if (!create || !get_kernel || !destroy)
        return;
    if (shortcut.generator)
        destroy(shortcut.generator);
    int a_form = blas_form_of(p->a), b_form = blas_form_of(p->b);
    int status = shortcut.is_f64
                     ? ((GENERATOR(double))create)(&shortcut.generator, BLAS_ROW_MAJOR, a_form,
                                                   b_form, p->m, p->n, p->k, 1, p->a.leading,
                                                   p->b.leading, 0, p->c.leading)
                     : ((GENERATOR(float))create)(&shortcut.generator, BLAS_ROW_MAJOR, a_form,
                                                  b_form, p->m, p->n, p->k, 1, p->a.leading,
                                                  p->b.leading, 0, p->c.leading);
    shortcut.kernel = status == 0 ? get_kernel(shortcut.generator) : NULL;
}

/* At these sizes, MKL 2026.1's generated kernel reads a row past the end of B. */
static bool kernel_overruns(const blas_product *p)
{
    return !shortcut.is_f64 && p->b.transposed && p->n % 4 == 3 && p->k % 4 == 2;
}

static void choose_shortcut(tb_call *call)
{
    blas_product *p = &shortcut.product;
    shortcut.kernel = NULL;
    shortcut.direct = NULL;
    if (blas_describe(call, p) != TB_OK || p->batch > 1 ||
        (double)p->m * p->n * p->k > (call->threads > 1 ? MOST_WORK_FOR_THREADS : MOST_WORK))
        return;
    shortcut.is_f64 = call->out.dtype == TB_F64;
    shortcut.has_epilogue = tb_is_op(call, "dense");
    if (!kernel_overruns(p))
        generate_kernel(p);
    if (!shortcut.kernel && p->m > 1 && p->n > 1)
        shortcut.direct =
            (mkl_direct *)dlsym(library, shortcut.is_f64 ? "dgemm_direct" : "sgemm_direct");
}

/* ---- Constant weights ---- */

enum { PARAM_PACKS };
enum { MATRIX_B = 162, PACKED_FORM = 151 };

static struct {
    size_t (*get_size)(int matrix, int m, int n, int k);
    void (*pack)(int order, int matrix, int form, int m, int n, int k, float alpha,
                 const float *from, int leading, float *to);
    void (*compute)(int order, int a_form, int b_form, int m, int n, int k, const float *a, int lda,
                    const float *b, int ldb, float beta, float *c, int ldc);
} packed;

/* One row goes to gemv, and a small product to a shortcut, unless the parameter says otherwise. */
static tb_status choose_packing(tb_call *call)
{
    const library_symbol symbols[] = {{"cblas_sgemm_pack_get_size", &packed.get_size},
                                      {"cblas_sgemm_pack", &packed.pack},
                                      {"cblas_sgemm_compute", &packed.compute},
                                      {0}};
    const blas_product *p = &shortcut.product;
    long asked = call->params[PARAM_PACKS];
    bool pays = p->m > 1 && p->n > 1 && !shortcut.kernel && !shortcut.direct;
    if (!call->constants || call->out.dtype != TB_F32 || p->swapped || !(asked ? asked == 2 : pays))
        return TB_OK;
    tb_status status = library_bind(call, library, symbols);
    call->packed_bytes = status ? 0 : packed.get_size(MATRIX_B, p->m, p->n, p->k);
    return status;
}

/* MKL asks for megabytes more than it uses, and does not say how much that is. */
static tb_status pack(tb_call *call)
{
    const blas_product *p = &shortcut.product;
    packed.pack(BLAS_ROW_MAJOR, MATRIX_B, blas_form_of(p->b), p->m, p->n, p->k, 1, call->in[1].data,
                p->b.leading, call->packed);
    call->packed_bytes = tb_elements(&call->in[1]) * sizeof(float);
    return TB_OK;
}

static tb_status run_packed(const tb_call *call)
{
    const blas_product *p = &shortcut.product;
    packed.compute(BLAS_ROW_MAJOR, blas_form_of(p->a), PACKED_FORM, p->m, p->n, p->k,
                   call->in[0].data, p->a.leading, call->packed, p->b.leading, 0, call->out.data,
                   p->c.leading);
    blas_finish(call);
    return TB_OK;
}

/* ---- The hooks ---- */

static tb_status prepare(tb_call *call)
{
    set_num_threads(call->threads);
    choose_shortcut(call);
    tb_status status = blas_prepare(call, library, true);
    status = status ? status : choose_packing(call);
    size_t length = strlen(call->impl);
    (void)snprintf(call->impl + length, sizeof call->impl - length, "%s",
                   call->packed_bytes ? ", packed beforehand"
                   : shortcut.kernel  ? ", generated"
                   : shortcut.direct  ? ", direct call"
                                      : "");
    return status;
}

/* It is column-major, and so computes C' = B' A'. */
static void call_directly(const void *a, const void *b, void *c)
{
    static const float f32[] = {1, 0};
    static const double f64[] = {1, 0};
    static const int is_serial = 1;
    const blas_product *p = &shortcut.product;
    shortcut.direct(p->b.transposed ? "T" : "N", p->a.transposed ? "T" : "N", &p->n, &p->m, &p->k,
                    shortcut.is_f64 ? (const void *)&f64[0] : &f32[0], b, &p->b.leading, a,
                    &p->a.leading, shortcut.is_f64 ? (const void *)&f64[1] : &f32[1], c,
                    &p->c.leading, &is_serial);
}

static tb_status run(tb_call *call)
{
    if (call->packed)
        return run_packed(call);
    if (!shortcut.kernel && !shortcut.direct)
        return blas_run(call);
    void *a = blas_matrix(call, &shortcut.product, 0, 0),
         *b = blas_matrix(call, &shortcut.product, 1, 0);
    if (shortcut.kernel)
        shortcut.kernel(shortcut.generator, a, b, call->out.data);
    else
        call_directly(a, b, call->out.data);
    if (shortcut.has_epilogue)
        blas_finish(call);
    return TB_OK;
}

BLAS_VARIANT(matmul, mkl, 82, "Intel MKL's gemm or gemv, or its shortcuts for small matrices", run)
BLAS_VARIANT(dense, mkl, 82, "Intel MKL, and then a pass for the epilogue", run, .pack = pack,
             .params = {
                 {"packs", "constant weights: 1 leaves them as they are, 2 packs them", 0, 1, 2}})
