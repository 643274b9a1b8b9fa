/* What the BLAS libraries share: matmul and dense said in CBLAS's terms. */
#ifndef VARIANTS_PEERS_BLAS_H
#define VARIANTS_PEERS_BLAS_H

#include "variants/tbench.h"

/* Opens a library as library_open does, and binds its CBLAS functions. */
tb_status blas_open(tb_call *call, const char *const *sonames, const char *how_to_get,
                    void **library);

/* Sets call->warning if `kernels`, a library's name for its choice, is one of the space-separated
 * names for an instruction set that this CPU has outgrown. */
void blas_warn_if_outdated(tb_call *call, const char *kernels, const char *before_avx2,
                           const char *before_avx512, const char *advice);

tb_status blas_prepare(tb_call *call, void *library);
tb_status blas_run(tb_call *call);

/* Registers a library for both ops, given its `load` and `prepare`. */
#define BLAS_VARIANT(op_name, library, place, text)                                                \
    static const tb_variant op_name##_##library = {.op = #op_name,                                 \
                                                   .name = #library,                               \
                                                   .summary = (text),                              \
                                                   .order = (place),                               \
                                                   .dtypes = TB_TYPE(TB_F32) | TB_TYPE(TB_F64),    \
                                                   .features = TB_THREADED | TB_STRIDED,           \
                                                   .load = load,                                   \
                                                   .prepare = prepare,                             \
                                                   .run = blas_run};                               \
    TB_REGISTER(op_name##_##library)

#endif
