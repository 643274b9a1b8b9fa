/* libxsmm 1.x, which generates a kernel for each shape. That is done in `prepare`, off the clock,
 * as its users do it. Its kernels have no threads, so those users share out a batch, or bands of
 * rows. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "variants/counts.h"
#include "variants/library.h"
#include "variants/peers/blas.h"

/* In multiply-adds: what is worth a thread, and the most for kernels that are not blocked for the
 * caches. */
static const double WORK_OF_A_THREAD = 1 << 17, MOST_WORK = 1 << 28;

/* It is column-major, so it is given B first, and computes C' = B' A'. */
typedef void xsmm_kernel(const void *b, const void *a, void *c, ...);
typedef xsmm_kernel *xsmm_dispatch(int m, int n, int k, const int *lda, const int *ldb,
                                   const int *ldc, const void *alpha, const void *beta,
                                   const int *flags, const int *prefetch);

static xsmm_dispatch *dispatch_f32, *dispatch_f64;

typedef struct {
    xsmm_kernel *band, *last_band;
    blas_product product;
    int threads, bands;
    size_t a_step, c_step; /* in bytes, from band to band */
} xsmm_plan;

/* It has no call that tells its version, but its file is named libxsmm.so.1.17.0. */
static void name_version(tb_call *call, const char *target)
{
    Dl_info place;
    char *path = dladdr((void *)dispatch_f32, &place) ? realpath(place.dli_fname, NULL) : NULL;
    const char *version = path ? strstr(basename(path), ".so.") : NULL;
    (void)snprintf(call->impl, sizeof call->impl, "libxsmm %s, %s", version ? version + 4 : "1",
                   target);
    free(path);
}

static tb_status load(tb_call *call)
{
    static const char *const sonames[] = {"libxsmm.so.1", NULL};
    void (*initialise)(void), *library;
    const char *(*get_target)(void);
    const library_symbol symbols[] = {{"libxsmm_init", &initialise},
                                      {"libxsmm_get_target_arch", &get_target},
                                      {"libxsmm_smmdispatch", &dispatch_f32},
                                      {"libxsmm_dmmdispatch", &dispatch_f64},
                                      {0}};
    /* It links to a BLAS that it will not need, whose threads would spin beside its own. */
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
    tb_status status =
        library_open(call, sonames,
                     "install conda-forge's libxsmm=1.17 and put it on LD_LIBRARY_PATH", &library);
    if (status || (status = library_bind(call, library, symbols)))
        return status;
    initialise();
    name_version(call, get_target());
    blas_warn_if_outdated(call, get_target(), "generic sse3 wsm snb", "hsw",
                          "unset LIBXSMM_TARGET");
    return TB_OK;
}

static xsmm_kernel *kernel_for(const blas_product *p, int rows, bool is_f64)
{
    enum { SECOND_IS_TRANSPOSED = 2 };
    static const float f32[] = {1, 0};
    static const double f64[] = {1, 0};
    int flags = p->a.transposed ? SECOND_IS_TRANSPOSED : 0, no_prefetch = 0;
    return is_f64 ? dispatch_f64(p->n, rows, p->k, &p->b.leading, &p->a.leading, &p->c.leading,
                                 &f64[0], &f64[1], &flags, &no_prefetch)
                  : dispatch_f32(p->n, rows, p->k, &p->b.leading, &p->a.leading, &p->c.leading,
                                 &f32[0], &f32[1], &flags, &no_prefetch);
}

static tb_status prepare(tb_call *call)
{
    blas_product p;
    tb_status status = blas_describe(call, &p);
    if (status)
        return status;
    double work = (double)p.m * p.n * p.k;
    if (p.b.transposed || work > MOST_WORK)
        return tb_fail(call, TB_UNSUPPORTED,
                       "libxsmm is for small products whose B is stored as C is");
    xsmm_plan *plan = call->state = call->machine->scratch(sizeof *plan);
    if (!plan)
        return tb_fail(call, TB_ERROR, "out of memory");

    size_t size = tb_size_of(call->out.dtype), m = (size_t)p.m;
    size_t threads =
        smaller((size_t)call->threads, 1 + (size_t)(p.batch * work / WORK_OF_A_THREAD / 2));
    size_t rows = p.batch > 1 ? m : divide_up(m, threads), bands = divide_up(m, rows);
    *plan = (xsmm_plan){
        .band = kernel_for(&p, (int)rows, size == sizeof(double)),
        .last_band = kernel_for(&p, (int)(m - (bands - 1) * rows), size == sizeof(double)),
        .product = p,
        .threads = (int)threads,
        .bands = (int)bands,
        .a_step = rows * size * (p.a.transposed ? 1 : (size_t)p.a.leading),
        .c_step = rows * size * (size_t)p.c.leading,
    };
    return plan->band && plan->last_band
               ? TB_OK
               : tb_fail(call, TB_UNSUPPORTED, "libxsmm generates no kernel for this shape");
}

static void run_piece(const tb_call *call, int matrix, int band)
{
    const xsmm_plan *plan = call->state;
    const blas_product *p = &plan->product;
    (band + 1 == plan->bands ? plan->last_band : plan->band)(
        blas_matrix(call, p, 1, matrix),
        (char *)blas_matrix(call, p, 0, matrix) + (size_t)band * plan->a_step,
        (char *)blas_matrix(call, p, 2, matrix) + (size_t)band * plan->c_step);
}

static __attribute__((noinline)) void run_pieces(const tb_call *call)
{
    const xsmm_plan *plan = call->state;
    if (plan->threads == 1) {
        for (int matrix = 0; matrix < plan->product.batch; matrix++)
            run_piece(call, matrix, 0);
        return;
    }
#pragma omp parallel for schedule(static) num_threads(plan->threads)
    for (int i = 0; i < plan->product.batch * plan->bands; i++)
        run_piece(call, i / plan->bands, i % plan->bands);
}

static tb_status run(tb_call *call)
{
    const xsmm_plan *plan = call->state;
    if (plan->bands == 1 && plan->product.batch == 1 && !plan->product.swapped)
        plan->band(call->in[1].data, call->in[0].data, call->out.data);
    else
        run_pieces(call);
    return TB_OK;
}

static const tb_variant matmul_libxsmm = {
    .op = "matmul",
    .name = "libxsmm",
    .summary = "libxsmm's generated kernels, for small matrices",
    .order = 84,
    .dtypes = TB_TYPE(TB_F32) | TB_TYPE(TB_F64),
    .features = TB_THREADED | TB_STRIDED,
    .load = load,
    .prepare = prepare,
    .run = run,
};
TB_REGISTER(matmul_libxsmm)
