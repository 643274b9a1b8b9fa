/* What the BLAS libraries share: matmul and dense said in CBLAS's terms. */
#ifndef VARIANTS_PEERS_BLAS_H
#define VARIANTS_PEERS_BLAS_H

#include "variants/tbench.h"

/* An operand as BLAS takes it: row-major or the transpose of that, with a leading dimension. */
typedef struct {
    bool transposed;
    int leading;
} blas_layout;

enum { BLAS_ROW_MAJOR = 101, BLAS_AS_STORED = 111, BLAS_TRANSPOSED = 112 };

static inline int blas_form_of(blas_layout layout)
{
    return layout.transposed ? BLAS_TRANSPOSED : BLAS_AS_STORED;
}

typedef struct {
    bool swapped; /* the output is column-major, so the library computes C' = B' A' */
    int batch, m, n, k;
    blas_layout a, b, c;
} blas_product;

/* Answers TB_UNSUPPORTED for what BLAS has no words for. */
tb_status blas_describe(tb_call *call, blas_product *product);

/* The address of A (0), B (1) or C (2) for one product of the batch. */
static inline void *blas_matrix(const tb_call *call, const blas_product *product, int operand,
                                int index)
{
    const tb_tensor *tensor = operand == 2 ? &call->out : &call->in[operand ^ product->swapped];
    return index ? tb_locate(tensor, tensor->axes - 2, (size_t)index) : tensor->data;
}

/* Opens a library as library_open does, and binds its CBLAS functions. */
tb_status blas_open(tb_call *call, const char *const *sonames, const char *how_to_get,
                    void **library);

/* Sets call->warning if `kernels`, a library's name for its choice, is one of the space-separated
 * names for an instruction set that this CPU has outgrown. */
void blas_warn_if_outdated(tb_call *call, const char *kernels, const char *before_avx2,
                           const char *before_avx512, const char *advice);

/* With `batches`, a batch goes to the library's cblas_?gemm_batch, and not product by product. */
tb_status blas_prepare(tb_call *call, void *library, bool batches);
tb_status blas_run(tb_call *call);
void blas_finish(const tb_call *call); /* dense's epilogue, for a library with a `run` of its own */

/* Registers a library for an op, given its `load` and `prepare`, its `run`, and any more of
 * tb_variant's fields. */
#define BLAS_VARIANT(op_name, library, place, text, ...)                                           \
    static const tb_variant op_name##_##library = {.op = #op_name,                                 \
                                                   .name = #library,                               \
                                                   .summary = (text),                              \
                                                   .order = (place),                               \
                                                   .dtypes = TB_TYPE(TB_F32) | TB_TYPE(TB_F64),    \
                                                   .features =                                     \
                                                       TB_THREADED | TB_STRIDED | TB_PACKS,        \
                                                   .load = load,                                   \
                                                   .prepare = prepare,                             \
                                                   .run = __VA_ARGS__};                            \
    TB_REGISTER(op_name##_##library)

#endif
