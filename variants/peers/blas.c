#include "variants/peers/blas.h"

#include <dlfcn.h>
#include <limits.h>
#include <string.h>

#include "variants/gemm/problem.h"
#include "variants/library.h"

#define CBLAS_FUNCTIONS(real)                                                                      \
    struct {                                                                                       \
        void (*gemm)(int order, int a_form, int b_form, int m, int n, int k, real alpha,           \
                     const void *a, int lda, const void *b, int ldb, real beta, void *c, int ldc); \
        void (*gemv)(int order, int form, int rows, int columns, real alpha, const void *a,        \
                     int lda, const void *x, int x_step, real beta, void *y, int y_step);          \
    }

typedef void cblas_batch(int order, const int *a_form, const int *b_form, const int *m,
                         const int *n, const int *k, const void *alpha, void **a, const int *lda,
                         void **b, const int *ldb, const void *beta, void **c, const int *ldc,
                         int groups, const int *group_size);

typedef struct {
    CBLAS_FUNCTIONS(float) f32;
    CBLAS_FUNCTIONS(double) f64;
    cblas_batch *gemm_batch; /* an extension, so it may be NULL */

    /* OpenBLAS's, where it is built on POSIX threads. The other libraries use OpenMP's. */
    int (*on_own_threads)(int threads, void *function, void *arguments, int stride);
    int epilogue_threads; /* 0 for no epilogue */

    bool is_f64;
    blas_product product;
    void *matrices[]; /* for gemm_batch: the addresses of all A, of all B and of all C */
} blas_plan;

/* ---- Loading ------------------------------------------------------------------------------- */

/* A library need have no more than cblas_sgemm. */
static tb_status bind_cblas(tb_call *call, void *library, blas_plan *plan)
{
    const library_symbol optional[] = {{"cblas_sgemv", &plan->f32.gemv},
                                       {"cblas_dgemm", &plan->f64.gemm},
                                       {"cblas_dgemv", &plan->f64.gemv}};
    for (size_t i = 0; i < sizeof optional / sizeof *optional; i++) {
        void *address = dlsym(library, optional[i].name);
        memcpy(optional[i].pointer, &address, sizeof address);
    }
    return library_bind(call, library,
                        (const library_symbol[]){{"cblas_sgemm", &plan->f32.gemm}, {0}});
}

tb_status blas_open(tb_call *call, const char *const *sonames, const char *how_to_get,
                    void **library)
{
    blas_plan unused;
    tb_status status = library_open(call, sonames, how_to_get, library);
    return status ? status : bind_cblas(call, *library, &unused);
}

static bool is_listed(const char *word, const char *list)
{
    size_t length = strlen(word);
    for (; *list; list += strcspn(list, " "), list += strspn(list, " "))
        if (strcspn(list, " ") == length && strncasecmp(list, word, length) == 0)
            return true;
    return false;
}

void blas_warn_if_outdated(tb_call *call, const char *kernels, const char *before_avx2,
                           const char *before_avx512, const char *advice)
{
    tb_isa isa = call->machine->isa;
    if (((isa == TB_AVX2 || isa == TB_AVX512) && is_listed(kernels, before_avx2)) ||
        (isa == TB_AVX512 && is_listed(kernels, before_avx512)))
        (void)snprintf(call->warning, sizeof call->warning,
                       "the library runs its %s kernels, which are older than this CPU; %s",
                       kernels, advice);
}

/* ---- Planning ------------------------------------------------------------------------------ */

/* A stride along an axis of length 1 says nothing, and may be anything. */
static bool has_rows(gemm_matrix matrix, size_t rows, size_t columns, ptrdiff_t size, int *leading)
{
    ptrdiff_t stride = rows == 1 ? (ptrdiff_t)columns : matrix.row / size;
    *leading = (int)stride;
    return (columns == 1 || matrix.column == size) && stride >= (ptrdiff_t)columns &&
           stride <= INT_MAX;
}

static bool describe(gemm_matrix matrix, size_t rows, size_t columns, ptrdiff_t size,
                     blas_layout *layout)
{
    layout->transposed = !has_rows(matrix, rows, columns, size, &layout->leading);
    return !layout->transposed ||
           has_rows(gemm_transposed(matrix), columns, rows, size, &layout->leading);
}

tb_status blas_describe(tb_call *call, blas_product *product)
{
    gemm_problem p = gemm_problem_of(call);
    if (p.batch > INT_MAX || p.m > INT_MAX || p.n > INT_MAX || p.k > INT_MAX)
        return tb_fail(call, TB_UNSUPPORTED, "a size is beyond BLAS's 32-bit integers");

    ptrdiff_t size = (ptrdiff_t)tb_size_of(p.type);
    bool swapped = !has_rows(p.c, p.m, p.n, size, &product->c.leading);
    if (swapped)
        p = gemm_transposed_problem(p);
    *product = (blas_product){
        .swapped = swapped, .batch = (int)p.batch, .m = (int)p.m, .n = (int)p.n, .k = (int)p.k};
    if (!describe(p.a, p.m, p.k, size, &product->a) ||
        !describe(p.b, p.k, p.n, size, &product->b) ||
        !has_rows(p.c, p.m, p.n, size, &product->c.leading))
        return tb_fail(call, TB_UNSUPPORTED, "BLAS needs each matrix's rows or columns contiguous");
    return TB_OK;
}

tb_status blas_prepare(tb_call *call, void *library, bool batches)
{
    blas_product product = {0};
    tb_status status = blas_describe(call, &product);
    if (status)
        return status;
    blas_plan *plan = call->state =
        call->machine->scratch(sizeof *plan + 3 * sizeof(void *) * (size_t)product.batch);
    if (!plan)
        return tb_fail(call, TB_ERROR, "no memory for the batch's addresses");

    plan->product = product;
    plan->epilogue_threads = tb_is_op(call, "dense") ? gemm_epilogue_threads(call) : 0;
    void *on_own_threads = dlsym(library, "gotoblas_pthread");
    memcpy(&plan->on_own_threads, &on_own_threads, sizeof on_own_threads);
    plan->is_f64 = call->out.dtype == TB_F64;
    if (batches && product.batch > 1 && product.m > 1 && product.n > 1)
        plan->gemm_batch =
            (cblas_batch *)dlsym(library, plan->is_f64 ? "cblas_dgemm_batch" : "cblas_sgemm_batch");
    status = bind_cblas(call, library, plan);
    return plan->is_f64 && !plan->f64.gemm
               ? tb_fail(call, TB_UNSUPPORTED, "the library has no cblas_dgemm")
               : status;
}

/* ---- Running ------------------------------------------------------------------------------- */

/* y = matrix x, where the matrix has `rows` rows of k. */
static void multiply_vector(const blas_plan *plan, const void *matrix, blas_layout layout, int rows,
                            const void *x, int x_step, void *y, int y_step)
{
    int k = plan->product.k, form = blas_form_of(layout), leading = layout.leading;
    int height = layout.transposed ? k : rows, width = layout.transposed ? rows : k;
    if (plan->is_f64)
        plan->f64.gemv(BLAS_ROW_MAJOR, form, height, width, 1, matrix, leading, x, x_step, 0, y,
                       y_step);
    else
        plan->f32.gemv(BLAS_ROW_MAJOR, form, height, width, 1, matrix, leading, x, x_step, 0, y,
                       y_step);
}

static void multiply(const blas_plan *plan, const void *a, const void *b, void *c)
{
    const blas_product *p = &plan->product;
    int lda = p->a.leading, ldb = p->b.leading, ldc = p->c.leading;
    bool has_gemv = plan->is_f64 ? plan->f64.gemv != NULL : plan->f32.gemv != NULL;
    if (has_gemv && p->n == 1)
        multiply_vector(plan, a, p->a, p->m, b, p->b.transposed ? 1 : ldb, c, ldc);
    else if (has_gemv && p->m == 1)
        multiply_vector(plan, b, (blas_layout){!p->b.transposed, ldb}, p->n, a,
                        p->a.transposed ? lda : 1, c, 1);
    else if (plan->is_f64)
        plan->f64.gemm(BLAS_ROW_MAJOR, blas_form_of(p->a), blas_form_of(p->b), p->m, p->n, p->k, 1,
                       a, lda, b, ldb, 0, c, ldc);
    else
        plan->f32.gemm(BLAS_ROW_MAJOR, blas_form_of(p->a), blas_form_of(p->b), p->m, p->n, p->k, 1,
                       a, lda, b, ldb, 0, c, ldc);
}

static void multiply_batch(const tb_call *call, blas_plan *plan)
{
    static const float f32[] = {1, 0};
    static const double f64[] = {1, 0};
    const void *alpha = plan->is_f64 ? (const void *)&f64[0] : &f32[0];
    const void *beta = plan->is_f64 ? (const void *)&f64[1] : &f32[1];
    const blas_product *p = &plan->product;
    void **a = plan->matrices, **b = a + p->batch, **c = b + p->batch;
    for (int i = 0; i < p->batch; i++) {
        a[i] = blas_matrix(call, p, 0, i);
        b[i] = blas_matrix(call, p, 1, i);
        c[i] = blas_matrix(call, p, 2, i);
    }
    int a_form = blas_form_of(p->a), b_form = blas_form_of(p->b);
    plan->gemm_batch(BLAS_ROW_MAJOR, &a_form, &b_form, &p->m, &p->n, &p->k, alpha, a, &p->a.leading,
                     b, &p->b.leading, beta, c, &p->c.leading, 1, &p->batch);
}

typedef struct {
    const tb_call *call;
    int thread, threads;
} epilogue_share;

static void finish_share(epilogue_share *share)
{
    gemm_finish_share((void *)share->call, share->thread, share->threads);
}

/* On the threads that the library has awake already, against which any others would have to
 * compete. */
void blas_finish(const tb_call *call)
{
    enum { MOST_SHARES = 64 };
    const blas_plan *plan = call->state;
    int threads = plan->epilogue_threads < MOST_SHARES ? plan->epilogue_threads : MOST_SHARES;
    epilogue_share shares[MOST_SHARES];
    for (int thread = 0; thread < threads; thread++)
        shares[thread] = (epilogue_share){call, thread, threads};
    if (threads == 1) {
        finish_share(shares);
    } else if (plan->on_own_threads) {
        plan->on_own_threads(threads, (void *)finish_share, shares, sizeof *shares);
    } else {
#pragma omp parallel for schedule(static) num_threads(threads)
        for (int thread = 0; thread < threads; thread++)
            finish_share(&shares[thread]);
    }
}

tb_status blas_run(tb_call *call)
{
    blas_plan *plan = call->state;
    const blas_product *p = &plan->product;
    if (plan->gemm_batch)
        multiply_batch(call, plan);
    else
        for (int i = 0; i < p->batch; i++)
            multiply(plan, blas_matrix(call, p, 0, i), blas_matrix(call, p, 1, i),
                     blas_matrix(call, p, 2, i));
    if (plan->epilogue_threads > 0)
        blas_finish(call);
    return TB_OK;
}
