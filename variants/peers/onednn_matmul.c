/* Matmul through oneDNN, which offers two ways. Its sgemm is the quicker for a single f32 product,
 * and is in version 2 as well. Version 3's matmul primitive takes batches and the half types. B
 * stays as it is given: to reorder it beforehand would take work off the clock. */
#include <omp.h>

#include "variants/peers/blas.h"
#include "variants/peers/primitive.h"

static const int *version; /* major, minor, patch */
static dnnl_status (*sgemm)(char a_form, char b_form, int64_t m, int64_t n, int64_t k, float alpha,
                            const float *a, int64_t lda, const float *b, int64_t ldb, float beta,
                            float *c, int64_t ldc);
static dnnl_status (*describe)(dnnl_handle *, dnnl_handle engine, dnnl_handle a, dnnl_handle b,
                               dnnl_handle bias, dnnl_handle c, dnnl_handle attributes);

static void name_sgemm(tb_call *call)
{
    (void)snprintf(call->impl, sizeof call->impl, "oneDNN %d.%d.%d, sgemm", version[0], version[1],
                   version[2]);
}

static tb_status load(tb_call *call)
{
    const int *(*get_version)(void);
    const library_symbol symbols[] = {{"dnnl_version", &get_version}, {"dnnl_sgemm", &sgemm}, {0}};
    const library_symbol of_version_3[] = {{"dnnl_matmul_primitive_desc_create", &describe}, {0}};
    void *library;
    tb_status status = primitive_open(call, &library);
    if (status || (status = library_bind(call, library, symbols)))
        return status;
    version = get_version();
    name_sgemm(call);
    return version[0] == 3 ? primitive_load(call, of_version_3) : TB_OK;
}

static bool takes_sgemm(const tb_call *call)
{
    const tb_tensor *c = &call->out;
    bool is_single = tb_elements(c) == c->shape[c->axes - 2] * c->shape[c->axes - 1];
    /* On arm64 sgemm is the reference code, and the tuned kernels are behind the primitive. */
#if defined(__x86_64__)
    bool is_tuned = true;
#else
    bool is_tuned = false;
#endif
    return !describe || (is_tuned && c->dtype == TB_F32 && is_single);
}

static tb_status prepare_sgemm(tb_call *call)
{
    if (call->out.dtype != TB_F32)
        return tb_fail(call, TB_UNSUPPORTED, "the half types need oneDNN 3");
    omp_set_num_threads(call->threads);
    name_sgemm(call);
    call->state = call->machine->scratch(sizeof(blas_product));
    return call->state ? blas_describe(call, call->state)
                       : tb_fail(call, TB_ERROR, "out of memory");
}

static tb_status run_sgemm(tb_call *call)
{
    const blas_product *p = call->state;
    for (int i = 0; i < p->batch; i++) {
        dnnl_status status =
            sgemm(p->a.transposed ? 'T' : 'N', p->b.transposed ? 'T' : 'N', p->m, p->n, p->k, 1,
                  blas_matrix(call, p, 0, i), p->a.leading, blas_matrix(call, p, 1, i),
                  p->b.leading, 0, blas_matrix(call, p, 2, i), p->c.leading);
        if (status)
            return tb_fail(call, TB_ERROR, "oneDNN's sgemm failed: status %d", status);
    }
    return TB_OK;
}

static tb_status prepare_primitive(tb_call *call)
{
    static const int roles[] = {DNNL_ARG_SRC_0, DNNL_ARG_WEIGHTS, DNNL_ARG_DST};
    tb_status status = primitive_begin(call);
    for (size_t i = 0; !status && i < 3; i++)
        status = primitive_operand(call, roles[i], i);
    if (status)
        return status;
    primitive *self = call->state;
    const dnnl_handle *layouts = self->layouts;
    return primitive_finish(call, describe(&self->description, self->engine, layouts[0], layouts[1],
                                           NULL, layouts[2], NULL));
}

static tb_status prepare(tb_call *call)
{
    return takes_sgemm(call) ? prepare_sgemm(call) : prepare_primitive(call);
}

static tb_status run(tb_call *call)
{
    return takes_sgemm(call) ? run_sgemm(call) : primitive_run(call);
}

static tb_status release(tb_call *call)
{
    return takes_sgemm(call) ? TB_OK : primitive_release(call);
}

static const tb_variant matmul_onednn = {
    .op = "matmul",
    .name = "onednn",
    .summary = "oneDNN's sgemm, or its matmul primitive for batches and half types",
    .order = 83,
    .dtypes = TB_TYPE(TB_F32) | TB_TYPE(TB_F16) | TB_TYPE(TB_BF16),
    .features = TB_THREADED | TB_STRIDED,
    .load = load,
    .prepare = prepare,
    .run = run,
    .release = release,
};
TB_REGISTER(matmul_onednn)
