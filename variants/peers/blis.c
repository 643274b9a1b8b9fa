/* BLIS. */
#include <stdint.h>

#include "variants/peers/blas.h"
#include "variants/peers/library.h"

static void *library;
static void (*set_num_threads)(int64_t);

static tb_status load(tb_call *call)
{
    static const char *const sonames[] = {"libblis.so.4", "libblis.so", NULL};
    void (*initialise)(void);
    int (*query_id)(void);
    const char *(*get_version)(void), *(*name_of_id)(int);
    const library_symbol symbols[] = {{"bli_init", &initialise},
                                      {"bli_thread_set_num_threads", &set_num_threads},
                                      {"bli_info_get_version_str", &get_version},
                                      {"bli_arch_query_id", &query_id},
                                      {"bli_arch_string", &name_of_id},
                                      {0}};
    tb_status status =
        blas_open(call, sonames, "install libblis4, or conda-forge's blis", &library);
    if (status || (status = library_bind(call, library, symbols)))
        return status;

    initialise();
    const char *kernels = name_of_id(query_id());
    (void)snprintf(call->impl, sizeof call->impl, "BLIS %s, %s", get_version(), kernels);
    blas_warn_if_outdated(
        call, kernels, "generic penryn sandybridge bulldozer piledriver steamroller",
        "haswell excavator zen zen2 zen3", "unset BLIS_ARCH_TYPE, or use a newer BLIS");
    return TB_OK;
}

static tb_status prepare(tb_call *call)
{
    set_num_threads(call->threads);
    return blas_prepare(call, library, true);
}

BLAS_VARIANT(matmul, blis, 81, "BLIS's gemm, or its gemv for a single row or column")
BLAS_VARIANT(dense, blis, 81, "BLIS, and then a pass for the epilogue")
