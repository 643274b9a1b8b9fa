/* Intel's oneMKL. */
#include "variants/library.h"
#include "variants/peers/blas.h"

/* MKLVersion, with room to spare: its tail differs from one release to another. */
typedef struct {
    int major, minor, update;
    const char *rest[16];
} mkl_version;

static void *library;
static void (*set_num_threads)(int);

static tb_status load(tb_call *call)
{
    static const char *const sonames[] = {"libmkl_rt.so", "libmkl_rt.so.3", "libmkl_rt.so.2", NULL};
    enum { GNU_THREADING = 3 };
    int (*set_threading_layer)(int);
    void (*get_version)(mkl_version *);
    const library_symbol symbols[] = {{"MKL_Set_Threading_Layer", &set_threading_layer},
                                      {"MKL_Set_Num_Threads", &set_num_threads},
                                      {"MKL_Get_Version", &get_version},
                                      {0}};
    tb_status status = blas_open(
        call, sonames, "install conda-forge's mkl and put it on LD_LIBRARY_PATH", &library);
    if (status || (status = library_bind(call, library, symbols)))
        return status;

    /* This process has an OpenMP runtime already, and Intel's own would be a second. */
    set_threading_layer(GNU_THREADING);
    mkl_version version;
    get_version(&version);
    (void)snprintf(call->impl, sizeof call->impl, "MKL %d.%d", version.major, version.update);
    return TB_OK;
}

static tb_status prepare(tb_call *call)
{
    set_num_threads(call->threads);
    return blas_prepare(call, library, true);
}

BLAS_VARIANT(matmul, mkl, 82, "Intel MKL's gemm, or its gemv for a single row or column")
BLAS_VARIANT(dense, mkl, 82, "Intel MKL, and then a pass for the epilogue")
