/* matmul: C[..., M, N] = A[..., M, K] B[..., K, N], with the batch axes broadcast. */
#include <stdlib.h>

#include "harness/ops/product.h"
#include "harness/ops/product_data.h"

static shape batch_of(const shape *matrices)
{
    shape batch = *matrices;
    batch.axes -= 2;
    return batch;
}

static shape matrices(shape batch, size_t rows, size_t columns)
{
    batch.length[batch.axes++] = rows;
    batch.length[batch.axes++] = columns;
    return batch;
}

/* The shapes of A and B, from any form of size. */
static bool read_size(const char *size, shape pair[2], failure *why)
{
    bool is_pair;
    if (!shape_parse_pair(size, pair, &is_pair, why))
        return false;
    if (is_pair)
        return (pair[0].axes >= 2 && pair[1].axes >= 2) ||
               fail(why, "each operand needs at least two axes");

    shape given = pair[0];
    if (given.axes == 1)
        given = matrices(given, given.length[0], given.length[0]);
    if (given.axes != 3 && given.axes != 4)
        return fail(why, "matmul takes N, MxNxK, BxMxNxK, or two shapes such as 3x4:4x5");
    const size_t *mnk = given.length + given.axes - 3;
    shape batch = {given.axes - 3, {given.length[0]}};
    pair[0] = matrices(batch, mnk[0], mnk[2]);
    pair[1] = matrices(batch, mnk[2], mnk[1]);
    return true;
}

static bool add_operands(problem *self, const shape *a, const shape *b, failure *why)
{
    product_set_sizes(self, a->length[a->axes - 2], b->length[b->axes - 1], a->length[a->axes - 1]);
    if (b->length[b->axes - 2] != self->k)
        return fail(why, "A has %zu columns but B has %zu rows", self->k, b->length[b->axes - 2]);
    shape batch_a = batch_of(a), batch_b = batch_of(b), batch;
    if (!shape_broadcast(&batch_a, &batch_b, &batch, why))
        return false;

    shape seen_a = matrices(batch, self->m, self->k), seen_b = matrices(batch, self->k, self->n);
    shape c = matrices(batch, self->m, self->n);
    problem_add_operand(self, ROLE_INPUT, "A", a, &seen_a);
    problem_add_operand(self, ROLE_INPUT, "B", b, &seen_b);
    problem_add_operand(self, ROLE_OUTPUT, "C", &c, NULL);
    self->flops = 2 * shape_elements(&c) * (double)self->k;

    if (batch.axes <= 1 && shape_equal(&batch_a, &batch_b)) {
        c.length[c.axes++] = self->k;
        self->size = shape_text(&c);
    } else {
        self->size = shape_pair_text(a, b);
    }
    return true;
}

static bool check_product(const problem *self, const char *text, failure *why)
{
    shape given;
    if (!shape_parse(text, &given, why))
        return false;
    char *actual = shape_text(&problem_output(self)->stored);
    bool ok = shape_equal(&given, &problem_output(self)->stored) ||
              fail(why, "the product's shape is %s, not %.80s", actual, text);
    free(actual);
    return ok;
}

/* A size in benchdnn's form may give C's shape after those of A and B. */
static bool build(problem *self, const settings *chosen, failure *why)
{
    const char *size = settings_get(chosen, "size");
    char *inputs = text_copy(size), *output = NULL;
    if (strchr(inputs, ':') != strrchr(inputs, ':')) {
        output = strrchr(inputs, ':');
        *output++ = '\0';
    }
    shape pair[2];
    bool ok = read_size(inputs, pair, why) && add_operands(self, &pair[0], &pair[1], why) &&
              (!output || check_product(self, text_trim(output), why));
    free(inputs);
    return ok || fail_at(why, "size '%.80s'", size);
}

static void fill(const problem *self, const dataset *data, const tb_tensor *stored)
{
    product_fill(self, data, stored, false);
}

static void reference(const problem *self, const dataset *data, const tb_tensor *seen,
                      judge *verdict)
{
    product_reference(self, data, &(product){.a = seen[0], .b = seen[1]}, verdict);
}

static void edge_cases(text_list *cases)
{
    static const char batched[] = "2x1x1x1 3x5x7x9 1x4x6:5x6x3 7x9x5:5x17 2x1x3x4:3x4x5 37x4x1x65 "
                                  "5x33x47x61";
    product_edge_cases(cases, "");
    op_add_cases(cases, batched, "dtype=f32");
    op_add_cases(cases, "3x5x7x9 2x1x3x4:3x4x5", "layout=f");
    op_add_cases(cases, "3x5x7x9 7x9x5:5x17", "layout=padded");
    op_add_cases(cases, "3x5x7x9 7x9x5:5x17", "dtype=bf16 layout=flip:c:step");
}

/* The short form is called once for each matrix of a batch. The matrices have no padding between
 * them, so the later ones may be unaligned. */
static bool short_form_takes(const problem *self, size_t alignment, failure *why)
{
    for (size_t i = 0; alignment && i < self->operand_count; i++) {
        const operand *each = &self->operands[i];
        const size_t *last = each->stored.length + each->stored.axes - 2;
        size_t bytes = last[0] * last[1] * dtype_bytes(each->dtype);
        if ((double)bytes < operand_bytes(each) && bytes % alignment)
            return fail(why, "the matrices of this batch are not all aligned to %zu bytes",
                        alignment);
    }
    return true;
}

static void call_short_form(const problem *self, void (*function)(void), const tb_call *call)
{
    typedef void form(size_t m, size_t n, size_t k, const float *a, const float *b, float *c);
    const tb_tensor *a = &call->in[0], *b = &call->in[1], *c = &call->out;
    int outer = c->axes - 2;
    size_t m = self->m, n = self->n, k = self->k;
    for (size_t i = 0, elements = tb_elements(c); i * m * n < elements; i++)
        ((form *)function)(m, n, k, tb_locate(a, outer, i), tb_locate(b, outer, i),
                           tb_locate(c, outer, i));
}

static const op matmul = {
    .name = "matmul",
    .summary = "C[M,N] = A[M,K] B[K,N], batched",
    .sizes = "N, MxNxK, BxMxNxK, or the operands' shapes, as in 12x128x64:12x64x128",
    .preset_size = "256",
    .uneven_size = "5x7x3",
    .order = 1,
    .dtypes = TB_FLOAT_TYPES,
    .size_names = "m n k",
    .build = build,
    .rounds = product_rounds,
    .dumped_data = product_dumped_data,
    .fill = fill,
    .reference = reference,
    .edge_cases = edge_cases,
    .signature = "void matmul(size_t m, size_t n, size_t k, const float *a, const float *b, "
                 "float *c)",
    .column_major_swaps = (const char *const[]){"m", "n", "a", "b", NULL}, /* (AB)' = B'A' */
    .short_form_takes = short_form_takes,
    .call_short_form = call_short_form,
};
OP_REGISTER(matmul)
