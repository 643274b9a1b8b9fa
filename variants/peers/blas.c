#include "variants/peers/blas.h"

#include <dlfcn.h>
#include <limits.h>
#include <string.h>

#include "variants/gemm/problem.h"
#include "variants/peers/library.h"

enum { ROW_MAJOR = 101, AS_STORED = 111, TRANSPOSED = 112 };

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

/* An operand as BLAS takes it: row-major or the transpose of that, with a leading dimension. */
typedef struct {
    int form, leading;
} blas_layout;

typedef struct {
    CBLAS_FUNCTIONS(float) f32;
    CBLAS_FUNCTIONS(double) f64;
    cblas_batch *gemm_batch; /* an extension, so it may be NULL */

    bool is_f64, has_epilogue;
    bool swapped; /* the output is column-major, so the library computes C' = B' A' */
    int batch, m, n, k;
    blas_layout a, b, c;
    void *matrices[]; /* for gemm_batch: the addresses of all A, of all B and of all C */
} blas_plan;

/* ---- Loading ------------------------------------------------------------------------------- */

static tb_status bind_cblas(tb_call *call, void *library, blas_plan *plan)
{
    const library_symbol symbols[] = {{"cblas_sgemm", &plan->f32.gemm},
                                      {"cblas_sgemv", &plan->f32.gemv},
                                      {"cblas_dgemm", &plan->f64.gemm},
                                      {"cblas_dgemv", &plan->f64.gemv},
                                      {0}};
    return library_bind(call, library, symbols);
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
    layout->form = has_rows(matrix, rows, columns, size, &layout->leading) ? AS_STORED : TRANSPOSED;
    return layout->form == AS_STORED ||
           has_rows(gemm_transposed(matrix), columns, rows, size, &layout->leading);
}

tb_status blas_prepare(tb_call *call, void *library)
{
    gemm_problem p = gemm_problem_of(call);
    if (p.batch > INT_MAX || p.m > INT_MAX || p.n > INT_MAX || p.k > INT_MAX)
        return tb_fail(call, TB_UNSUPPORTED, "a size is beyond BLAS's 32-bit integers");
    blas_plan *plan = call->machine->scratch(sizeof *plan + 3 * p.batch * sizeof(void *));
    if (!plan)
        return tb_fail(call, TB_ERROR, "no memory for the batch's addresses");

    ptrdiff_t size = (ptrdiff_t)tb_size_of(p.type);
    plan->swapped = !has_rows(p.c, p.m, p.n, size, &plan->c.leading);
    if (plan->swapped)
        p = gemm_transposed_problem(p);
    if (!describe(p.a, p.m, p.k, size, &plan->a) || !describe(p.b, p.k, p.n, size, &plan->b) ||
        !has_rows(p.c, p.m, p.n, size, &plan->c.leading))
        return tb_fail(call, TB_UNSUPPORTED, "BLAS needs each matrix's rows or columns contiguous");

    plan->is_f64 = p.type == TB_F64;
    plan->has_epilogue = p.has_epilogue;
    plan->batch = (int)p.batch;
    plan->m = (int)p.m;
    plan->n = (int)p.n;
    plan->k = (int)p.k;
    if (p.batch > 1)
        plan->gemm_batch =
            (cblas_batch *)dlsym(library, plan->is_f64 ? "cblas_dgemm_batch" : "cblas_sgemm_batch");
    call->state = plan;
    return bind_cblas(call, library, plan);
}

/* ---- Running ------------------------------------------------------------------------------- */

/* y = matrix x, for a matrix of `rows` by k once `transposed` has been applied. */
static void multiply_vector(const blas_plan *p, const void *matrix, bool transposed, int leading,
                            int rows, const void *x, int x_step, void *y, int y_step)
{
    int form = transposed ? TRANSPOSED : AS_STORED;
    int height = transposed ? p->k : rows, width = transposed ? rows : p->k;
    if (p->is_f64)
        p->f64.gemv(ROW_MAJOR, form, height, width, 1, matrix, leading, x, x_step, 0, y, y_step);
    else
        p->f32.gemv(ROW_MAJOR, form, height, width, 1, matrix, leading, x, x_step, 0, y, y_step);
}

static void multiply(const blas_plan *p, const void *a, const void *b, void *c)
{
    int lda = p->a.leading, ldb = p->b.leading, ldc = p->c.leading;
    if (p->n == 1)
        multiply_vector(p, a, p->a.form == TRANSPOSED, lda, p->m, b,
                        p->b.form == AS_STORED ? ldb : 1, c, ldc);
    else if (p->m == 1)
        multiply_vector(p, b, p->b.form == AS_STORED, ldb, p->n, a,
                        p->a.form == AS_STORED ? 1 : lda, c, 1);
    else if (p->is_f64)
        p->f64.gemm(ROW_MAJOR, p->a.form, p->b.form, p->m, p->n, p->k, 1, a, lda, b, ldb, 0, c,
                    ldc);
    else
        p->f32.gemm(ROW_MAJOR, p->a.form, p->b.form, p->m, p->n, p->k, 1, a, lda, b, ldb, 0, c,
                    ldc);
}

static void multiply_batch(const blas_plan *p, void **a, void **b, void **c)
{
    static const float f32[] = {1, 0};
    static const double f64[] = {1, 0};
    const void *alpha = p->is_f64 ? (const void *)&f64[0] : &f32[0];
    const void *beta = p->is_f64 ? (const void *)&f64[1] : &f32[1];
    if (p->gemm_batch && p->m > 1 && p->n > 1)
        p->gemm_batch(ROW_MAJOR, &p->a.form, &p->b.form, &p->m, &p->n, &p->k, alpha, a,
                      &p->a.leading, b, &p->b.leading, beta, c, &p->c.leading, 1, &p->batch);
    else
        for (int i = 0; i < p->batch; i++)
            multiply(p, a[i], b[i], c[i]);
}

tb_status blas_run(tb_call *call)
{
    blas_plan *plan = call->state;
    const tb_tensor *operands[] = {&call->in[plan->swapped], &call->in[!plan->swapped], &call->out};
    size_t batch = (size_t)plan->batch;
    if (batch == 1) {
        multiply(plan, operands[0]->data, operands[1]->data, operands[2]->data);
    } else {
        for (size_t i = 0; i < 3 * batch; i++)
            plan->matrices[i] = tb_locate(operands[i / batch], call->out.axes - 2, i % batch);
        multiply_batch(plan, plan->matrices, plan->matrices + batch, plan->matrices + 2 * batch);
    }
    if (plan->has_epilogue)
        gemm_epilogue_pass(call, 1);
    return TB_OK;
}
