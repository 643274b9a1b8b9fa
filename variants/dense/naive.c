/* Naive: the definition, one element after another. */
#include "variants/dense/definition.h"

static tb_status run(tb_call *call)
{
    for (size_t i = 0; i < call->out.shape[0]; i++)
        for (size_t j = 0; j < call->out.shape[1]; j++)
            dense_element(call, i, j);
    return TB_OK;
}

static const tb_variant naive = {
    .op = "dense",
    .name = "naive",
    .summary = "the definition: a dot product for each element",
    .order = 1,
    .dtypes = TB_FLOAT_TYPES,
    .features = TB_STRIDED,
    .run = run,
};
TB_REGISTER(naive)
