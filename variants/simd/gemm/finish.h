/* The epilogue: from finished sums, still in cache, to the output in its own type and layout. */
#include "variants/simd/gemm/real.h"

SIMD_INLINE vector load_term(tb_dtype type, gemm_matrix term, size_t i, size_t j, size_t count)
{
    const char *from = gemm_from(term, i, j).data;
    if (term.column == 0)
        return VECTOR(broadcast)(load(type, from, 1)[0]);
    return gather(type, from, term.column, count);
}

SIMD_INLINE void finish_vector(tb_dtype type, const gemm_epilogue *e, ptrdiff_t part_stride,
                               size_t i, size_t j, size_t count)
{
    const char *sums = gemm_from(e->sums, i, j).data;
    vector value = gather(REAL, sums, e->sums.column, count);
    for (ptrdiff_t part = 1; part < (ptrdiff_t)e->parts; part++)
        value += gather(REAL, sums + part * part_stride, e->sums.column, count);
    if (e->bias.data)
        value += load_term(type, e->bias, i, j, count);
    if (e->addend.data)
        value += load_term(type, e->addend, i, j, count);
    if (e->relu)
        value = VECTOR(max)((vector){0}, value); /* in this order a NaN stays one */
    scatter(type, gemm_from(e->out, i, j).data, e->out.column, value, count);
}

SIMD_INLINE void finish_rows(tb_dtype type, const gemm_epilogue *e, ptrdiff_t part_stride)
{
    for (size_t i = 0; i < e->m; i++) {
        size_t j = 0;
        for (; j + LANES <= e->n; j += LANES)
            finish_vector(type, e, part_stride, i, j, LANES);
        if (j < e->n)
            finish_vector(type, e, part_stride, i, j, e->n % LANES);
    }
}

static void finish(const gemm_epilogue *epilogue)
{
    gemm_epilogue e = *epilogue;
    ptrdiff_t part_stride = (ptrdiff_t)e.m * e.sums.row;
    if (e.m >= LANES && gemm_by_columns(e.out, e.m)) {
        e.m = epilogue->n;
        e.n = epilogue->m;
        e.sums = gemm_transposed(e.sums);
        e.bias = gemm_transposed(e.bias);
        e.addend = gemm_transposed(e.addend);
        e.out = gemm_transposed(e.out);
    }
    WITH_TYPE(e.type, finish_rows, &e, part_stride);
}
