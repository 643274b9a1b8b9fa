/* qmatmul: Y[M, N] = X[M, K] W[N, K]^T, with X and Y in f32 and W in quantised blocks. */
#include <stdlib.h>

#include "harness/ops/product.h"
#include "harness/ops/qmatmul_data.h"
#include "harness/ops/qmatmul_judge.h"
#include "harness/problem/blocks.h"

enum { X, W };

static bool build(problem *self, const settings *chosen, failure *why)
{
    if (!product_read_size(self, chosen, why))
        return false;
    shape x = {2, {self->m, self->k}}, w = {2, {self->n, self->k}}, y = {2, {self->m, self->n}};
    problem_add_operand(self, ROLE_INPUT, "X", &x, NULL)->has_own_dtype = true;
    problem_add_operand(self, ROLE_INPUT, "W", &w, NULL)->is_constant = true;
    problem_add_operand(self, ROLE_OUTPUT, "Y", &y, NULL)->has_own_dtype = true;
    self->flops = 2 * shape_elements(&y) * (double)self->k;
    return true;
}

/* From here on, the length of W's rows is in bytes. */
static bool adapt_to_dtypes(problem *self, failure *why)
{
    operand *w = &self->operands[W];
    const block_format *format = dtype_of(w->dtype)->blocks;
    if (self->k % format->values != 0)
        return fail(why, "size %s: K must be a multiple of %zu, the values in a block of %s",
                    self->size, format->values, self->dtype);
    if (w->layout != LAYOUT_C)
        return fail(why, "quantised weights have only the layout c; give one for each operand, "
                         "as in f:c:f");
    w->stored.length[1] = w->seen.length[1] = self->k / format->values * format->bytes;
    return true;
}

/* The length of W's rows tells its type, unless two types are equally dense, as Q4_0 and Q4_K are.
 */
static bool fit_inputs(const shape *shapes, size_t count, settings *chosen, failure *why)
{
    if (count != 2 || shapes[X].axes != 2 || shapes[W].axes != 2)
        return fail(why, "qmatmul takes X[M,K] in f32, and W[N, bytes in a row] in u8");
    size_t k = shapes[X].length[1];
    char *size = text_format("%zux%zux%zu", shapes[X].length[0], shapes[W].length[0], k);
    settings_set(chosen, "size", size);
    free(size);
    if (settings_get(chosen, "dtype"))
        return true;

    const char *found = NULL;
    for (const dtype_traits *type = dtype_table; type < dtype_table + dtype_count; type++) {
        if (!type->blocks || k % type->blocks->values != 0 ||
            k / type->blocks->values * type->blocks->bytes != shapes[W].length[1])
            continue;
        if (found)
            return fail(why, "W could be %s or %s; say which with --dtype", found, type->name);
        found = type->name;
    }
    if (found)
        settings_set(chosen, "dtype", found);
    return found ||
           fail(why, "W must be u8, and no quantised type has %zu bytes in a row of %zu values",
                shapes[W].length[1], k);
}

static data_kind dumped_data(const problem *self)
{
    (void)self;
    return DATA_EXACT;
}

/* M and N lie around the heights and widths of tiles, and K counts blocks. */
static void edge_cases(text_list *cases)
{
    static const size_t sizes[][3] = {
        {1, 1, 1},   {1, 2, 2},   {2, 1, 3},   {3, 5, 1},   {1, 8, 4},   {4, 8, 2},
        {5, 7, 3},   {2, 17, 5},  {8, 16, 1},  {7, 33, 2},  {16, 32, 4}, {1, 67, 9},
        {17, 24, 7}, {33, 47, 1}, {70, 19, 2}, {3, 3, 131}, {1, 523, 3}, {131, 72, 3}};
    for (const dtype_traits *type = dtype_table; type < dtype_table + dtype_count; type++)
        for (size_t i = 0; type->blocks && i < sizeof sizes / sizeof *sizes; i++)
            text_list_take(cases, text_format("%zux%zux%zu dtype=%s", sizes[i][0], sizes[i][1],
                                              sizes[i][2] * type->blocks->values, type->name));
    op_add_cases(cases, "5x9x64", "dtype=q4_0 layout=padded:c:padded");
    op_add_cases(cases, "5x9x256", "dtype=q6_k layout=f:c:f");
}

static void call_short_form(const problem *self, void (*function)(void), const tb_call *call)
{
    typedef void form(size_t m, size_t n, size_t k, const float *x, const void *w, float *y);
    ((form *)function)(self->m, self->n, self->k, call->in[X].data, call->in[W].data,
                       call->out.data);
}

static const op qmatmul = {
    .name = "qmatmul",
    .summary = "Y[M,N] = X[M,K] W[N,K]^T, with W in ggml's quantised blocks",
    .sizes = "N or MxNxK",
    .preset_size = "32x1024x1024",
    .uneven_size = "5x7x256",
    .order = 9,
    .dtypes = TB_QUANTISED_TYPES,
    .preset_dtype = "q8_0",
    .size_names = "m n k",
    .build = build,
    .adapt_to_dtypes = adapt_to_dtypes,
    .fit_inputs = fit_inputs,
    .rounds = qmatmul_rounds,
    .dumped_data = dumped_data,
    .fill = qmatmul_fill,
    .reference = qmatmul_reference,
    .edge_cases = edge_cases,
    .signature =
        "void qmatmul(size_t m, size_t n, size_t k, const float *x, const void *w, float *y)",
    .call_short_form = call_short_form,
};
OP_REGISTER(qmatmul)
