/* OpenBLAS. */
#include "variants/library.h"
#include "variants/peers/blas.h"

static void *library;
static void (*set_num_threads)(int);

static tb_status load(tb_call *call)
{
    static const char *const sonames[] = {"libopenblas.so.0", "libopenblas.so", NULL};
    const char *(*get_config)(void), *(*get_corename)(void);
    const library_symbol symbols[] = {{"openblas_set_num_threads", &set_num_threads},
                                      {"openblas_get_config", &get_config},
                                      {"openblas_get_corename", &get_corename},
                                      {0}};
    tb_status status =
        blas_open(call, sonames, "install libopenblas0, or conda-forge's libopenblas", &library);
    if (status || (status = library_bind(call, library, symbols)))
        return status;

    /* The configuration begins "OpenBLAS 0.3.21". */
    char version[32] = "";
    (void)sscanf(get_config(), "OpenBLAS %31s", version);
    (void)snprintf(call->impl, sizeof call->impl, "OpenBLAS %s, %s", version, get_corename());
    blas_warn_if_outdated(
        call, get_corename(),
        "Katmai Prescott Core2 Penryn Dunnington Nehalem Atom Nano Sandybridge Opteron "
        "Opteron_SSE3 Barcelona Bobcat Bulldozer Piledriver Steamroller",
        "Haswell Zen Excavator", "unset OPENBLAS_CORETYPE, or use a newer OpenBLAS");
    return TB_OK;
}

static tb_status prepare(tb_call *call)
{
    set_num_threads(call->threads);
    return blas_prepare(call, library, false); /* 0.3.34's gemm_batch crashes on small products */
}

BLAS_VARIANT(matmul, openblas, 80, "OpenBLAS's gemm, or its gemv for a single row or column",
             blas_run)
BLAS_VARIANT(dense, openblas, 80, "OpenBLAS, and then a pass for the epilogue", blas_run)
