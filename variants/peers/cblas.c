/* Any library that exports cblas_sgemm, from --library cblas=PATH. */
#include "variants/library.h"
#include "variants/peers/blas.h"

static void *library;

static tb_status load(tb_call *call)
{
    if (!call->library)
        return tb_fail(call, TB_UNAVAILABLE, "name a library with --library cblas=PATH");
    (void)snprintf(call->impl, sizeof call->impl, "%s", call->library);
    return blas_open(call, (const char *[]){NULL}, "see to its path", &library);
}

/* CBLAS has no call that sets the threads. Most libraries heed OMP_NUM_THREADS, which a worker has.
 */
static tb_status prepare(tb_call *call)
{
    return blas_prepare(call, library, false);
}

BLAS_VARIANT(matmul, cblas, 85, "any library that has cblas_sgemm: --library cblas=PATH", blas_run)
BLAS_VARIANT(dense, cblas, 85, "that library, and then a pass for the epilogue", blas_run)
