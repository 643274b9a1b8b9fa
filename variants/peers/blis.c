/* BLIS. */
#include <stdint.h>
#include <stdlib.h>

#include "variants/library.h"
#include "variants/peers/blas.h"

static void *library;
static void (*set_num_threads)(int64_t);
static int version; /* 101 for 1.1 */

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
    char *minor;
    version = 100 * (int)strtol(get_version(), &minor, 10);
    version += *minor == '.' ? (int)strtol(minor + 1, NULL, 10) : 0;
    const char *kernels = name_of_id(query_id());
    (void)snprintf(call->impl, sizeof call->impl, "BLIS %s, %s", get_version(), kernels);
    blas_warn_if_outdated(
        call, kernels, "generic penryn sandybridge bulldozer piledriver steamroller",
        "haswell excavator zen zen2 zen3", "unset BLIS_ARCH_TYPE, or use a newer BLIS");
    return TB_OK;
}

/* The sizes at which an old BLIS's f32 kernels for an edge read past an operand, or NULL. Debian 12
 * has 0.9. */
static const char *overrun_at(tb_call *call)
{
    blas_product p;
    if (call->out.dtype != TB_F32 || blas_describe(call, &p) != TB_OK || p.m == 1 || p.n == 1)
        return NULL;
    if (version < 100 && p.n % 4 != 0)
        return "N is no multiple of 4";
    if (version < 101 && p.b.transposed && p.k % 8 != 0 && p.m % 3 == 1)
        return "B is transposed, K is no multiple of 8, and M % 3 is 1";
    return NULL;
}

static tb_status prepare(tb_call *call)
{
    const char *sizes = overrun_at(call);
    if (sizes)
        return tb_fail(call, TB_UNSUPPORTED,
                       "this BLIS reads out of bounds where %s; use version 1.1 or later", sizes);
    set_num_threads(call->threads);
    return blas_prepare(call, library, true);
}

BLAS_VARIANT(matmul, blis, 81, "BLIS's gemm, or its gemv for a single row or column", blas_run)
BLAS_VARIANT(dense, blis, 81, "BLIS, and then a pass for the epilogue", blas_run)
