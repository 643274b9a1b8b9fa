/* libxsmm 1 or 2, which generates a kernel for each shape. That is done in `prepare`, off the
 * clock, as its users do it. Its kernels have no threads, so those users share out a batch, or
 * bands of rows. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "variants/counts.h"
#include "variants/library.h"
#include "variants/peers/blas.h"

/* In multiply-adds: what is worth a thread, and the most for kernels that are not blocked for the
 * caches. */
static const double WORK_OF_A_THREAD = 1 << 17, MOST_WORK = 1 << 28;

/* In bytes. Version 2 copies a transposed B to the stack, and version 1 does not take one. */
enum { MOST_TRANSPOSED_B = 1 << 20 };

/* It is column-major, so it is given B first, and computes C' = B' A'. */
enum { FIRST_IS_TRANSPOSED = 1, SECOND_IS_TRANSPOSED = 2, OVERWRITES = 4, NO_PREFETCH = 0 };

/* Version 2 takes its arguments in structures. */
typedef struct {
    int m, n, k, lda, ldb, ldc;
    enum { XSMM_F64, XSMM_F32 } a_type, b_type, c_type, sum_type;
} xsmm_shape;

typedef struct {
    void *state[4];
    struct {
        const void *data, *extras[5];
    } b, a, c;
} xsmm_operands;

typedef void xsmm_1_kernel(const void *b, const void *a, void *c, ...);
typedef void xsmm_2_kernel(const xsmm_operands *operands);
typedef xsmm_1_kernel *xsmm_1_dispatch(int m, int n, int k, const int *lda, const int *ldb,
                                       const int *ldc, const void *alpha, const void *beta,
                                       const int *flags, const int *prefetch);
typedef xsmm_2_kernel *xsmm_2_dispatch(xsmm_shape shape, unsigned flags, unsigned prefetch);

/* Those of the other version are NULL, here and in a kernel. */
static xsmm_1_dispatch *dispatch_f32, *dispatch_f64;
static xsmm_2_dispatch *dispatch;

typedef struct {
    xsmm_1_kernel *of_1;
    xsmm_2_kernel *of_2;
} xsmm_kernel;

typedef struct {
    xsmm_kernel band, last_band;
    blas_product product;
    int threads, bands;
    size_t a_step, c_step; /* in bytes, from band to band */
} xsmm_plan;

/* It has no call that tells its version, but its file is named libxsmm.so.1.17.0. */
static void name_version(tb_call *call, void *symbol, const char *target)
{
    Dl_info place;
    char *path = dladdr(symbol, &place) ? realpath(place.dli_fname, NULL) : NULL;
    const char *version = path ? strstr(basename(path), ".so.") : NULL;
    (void)snprintf(call->impl, sizeof call->impl, "libxsmm %s, %s",
                   version    ? version + 4
                   : dispatch ? "2"
                              : "1",
                   target);
    free(path);
}

static tb_status load(tb_call *call)
{
    static const char *const sonames[] = {"libxsmm.so.1", "libxsmm.so.2", NULL};
    void (*initialise)(void), *library;
    const char *(*get_target)(void);
    const library_symbol symbols[] = {
        {"libxsmm_init", &initialise}, {"libxsmm_get_target_arch", &get_target}, {0}};
    const library_symbol of_1[] = {
        {"libxsmm_smmdispatch", &dispatch_f32}, {"libxsmm_dmmdispatch", &dispatch_f64}, {0}};
    /* Version 1 links to a BLAS that it will not need, whose threads would spin beside its own. */
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
    tb_status status = library_open(call, sonames,
                                    "install conda-forge's libxsmm=1.17, or its 2.0 with glibc "
                                    "2.38, and put it on LD_LIBRARY_PATH",
                                    &library);
    if (status || (status = library_bind(call, library, symbols)))
        return status;
    dispatch = (xsmm_2_dispatch *)dlsym(library, "libxsmm_dispatch_gemm");
    if (!dispatch && (status = library_bind(call, library, of_1)))
        return status;
    initialise();
    name_version(call, (void *)initialise, get_target());
    blas_warn_if_outdated(call, get_target(), "generic sse3 wsm snb", "hsw",
                          "unset LIBXSMM_TARGET");
    return TB_OK;
}

static xsmm_kernel kernel_for(const blas_product *p, int rows, bool is_f64)
{
    static const float f32[] = {1, 0};
    static const double f64[] = {1, 0};
    int flags = (p->b.transposed ? FIRST_IS_TRANSPOSED : 0) |
                (p->a.transposed ? SECOND_IS_TRANSPOSED : 0),
        prefetch = NO_PREFETCH;
    xsmm_shape s = {.m = p->n, rows, p->k, p->b.leading, p->a.leading, p->c.leading};
    s.a_type = s.b_type = s.c_type = s.sum_type = is_f64 ? XSMM_F64 : XSMM_F32;
    if (dispatch)
        return (xsmm_kernel){.of_2 = dispatch(s, (unsigned)flags | OVERWRITES, NO_PREFETCH)};
    return (xsmm_kernel){.of_1 = is_f64 ? dispatch_f64(s.m, s.n, s.k, &s.lda, &s.ldb, &s.ldc,
                                                       &f64[0], &f64[1], &flags, &prefetch)
                                        : dispatch_f32(s.m, s.n, s.k, &s.lda, &s.ldb, &s.ldc,
                                                       &f32[0], &f32[1], &flags, &prefetch)};
}

static bool exists(xsmm_kernel kernel)
{
    return kernel.of_1 || kernel.of_2;
}

static inline void multiply(const xsmm_kernel *kernel, const void *a, const void *b, void *c)
{
    if (kernel->of_1) {
        kernel->of_1(b, a, c);
        return;
    }
    xsmm_operands operands; /* such a kernel reads none of the rest, and clearing it takes time */
    operands.a.data = a, operands.b.data = b, operands.c.data = c;
    kernel->of_2(&operands);
}

static tb_status prepare(tb_call *call)
{
    blas_product p;
    tb_status status = blas_describe(call, &p);
    if (status)
        return status;
    double work = (double)p.m * p.n * p.k;
    size_t size = tb_size_of(call->out.dtype), m = (size_t)p.m;
    if (p.b.transposed && !dispatch)
        return tb_fail(call, TB_UNSUPPORTED, "libxsmm 1 needs B to be stored as C is");
    if (work > MOST_WORK)
        return tb_fail(call, TB_UNSUPPORTED, "libxsmm is for products of up to 2^28 multiply-adds");
    if (p.b.transposed && (size_t)p.n * (size_t)p.k * size > MOST_TRANSPOSED_B)
        return tb_fail(call, TB_UNSUPPORTED, "libxsmm takes a transposed B of up to 1 MiB");
    xsmm_plan *plan = call->state = call->machine->scratch(sizeof *plan);
    if (!plan)
        return tb_fail(call, TB_ERROR, "out of memory");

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
    return exists(plan->band) && exists(plan->last_band)
               ? TB_OK
               : tb_fail(call, TB_UNSUPPORTED, "libxsmm generates no kernel for this shape");
}

static void run_piece(const tb_call *call, int matrix, int band)
{
    const xsmm_plan *plan = call->state;
    const blas_product *p = &plan->product;
    multiply(band + 1 == plan->bands ? &plan->last_band : &plan->band,
             (char *)blas_matrix(call, p, 0, matrix) + (size_t)band * plan->a_step,
             blas_matrix(call, p, 1, matrix),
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
        multiply(&plan->band, call->in[0].data, call->in[1].data, call->out.data);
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
