/* attention: out = softmax(Q K^T / sqrt(D)) V, on Q[H, Q, D] and on K and V[Hkv, K, D]. */
#include <stdlib.h>

#include "harness/ops/attention_judge.h"
#include "harness/ops/rowwise.h"

enum { HEADS, QUERIES, KEYS, DEPTH, LENGTHS };
enum { USUAL_DEPTH = 64 };

static bool read_size(const char *text, shape *size, failure *why)
{
    if (!shape_parse(text, size, why))
        return false;
    if (size->axes == 1)
        *size = (shape){LENGTHS, {1, size->length[0], size->length[0], USUAL_DEPTH}};
    return size->axes == LENGTHS ||
           fail(why, "attention takes HxQxKxD (heads, queries, keys and depth), or N for 1xNxNx64");
}

static bool read_options(problem *self, const settings *chosen, const size_t *length, failure *why)
{
    uint64_t kv_heads = length[HEADS];
    bool is_causal = settings_get(chosen, "causal");
    if (!settings_whole(chosen, "kv-heads", 1, SHAPE_MAX_ELEMENTS, &kv_heads, why))
        return false;
    if (length[HEADS] % kv_heads != 0)
        return fail(why, "--kv-heads: %zu heads cannot be shared out evenly among %zu",
                    length[HEADS], (size_t)kv_heads);
    if (is_causal && length[QUERIES] > length[KEYS])
        return fail(
            why, "--causal needs at least as many keys as queries, or the first query sees no key");
    op_set_number(self, "kv-heads", (double)kv_heads, (double)length[HEADS]);
    problem_set(self, "causal", is_causal);
    if (is_causal)
        text_append(&self->options, " causal");
    return true;
}

static bool build(problem *self, const settings *chosen, failure *why)
{
    static const char *const names[] = {"heads", "queries", "keys", "depth"};
    shape size;
    const size_t *length = size.length;
    if (!read_size(settings_get(chosen, "size"), &size, why))
        return fail_at(why, "size '%.80s'", settings_get(chosen, "size"));
    if (!read_options(self, chosen, length, why))
        return false;
    for (int axis = 0; axis < LENGTHS; axis++)
        problem_set(self, names[axis], (double)length[axis]);
    self->size = shape_text(&size);

    shape q = {3, {length[HEADS], length[QUERIES], length[DEPTH]}};
    shape kv = {3, {(size_t)problem_get(self, "kv-heads"), length[KEYS], length[DEPTH]}};
    problem_add_operand(self, ROLE_INPUT, "Q", &q, NULL);
    problem_add_operand(self, ROLE_INPUT, "K", &kv, NULL);
    problem_add_operand(self, ROLE_INPUT, "V", &kv, NULL);
    problem_add_operand(self, ROLE_OUTPUT, "out", &q, NULL);

    /* Only the two products count, and of those only what the mask leaves. */
    double masked = problem_get(self, "causal") * ((double)length[QUERIES] - 1) / 2;
    self->flops = 4 * shape_elements(&q) * ((double)length[KEYS] - masked);
    return true;
}

static bool fit_inputs(const shape *shapes, size_t count, settings *chosen, failure *why)
{
    if (count != 3 || shapes[0].axes < 2 || shapes[1].axes < 2)
        return fail(why, "attention takes Q[H,Q,D], K[Hkv,K,D] and V[Hkv,K,D]");
    const size_t *q = shapes[0].length + shapes[0].axes, *k = shapes[1].length + shapes[1].axes;
    char *size =
        text_format("%zux%zux%zux%zu", shapes[0].axes > 2 ? q[-3] : 1, q[-2], k[-2], q[-1]);
    char *kv_heads = text_format("%zu", shapes[1].axes > 2 ? k[-3] : 1);
    settings_set(chosen, "size", size);
    settings_set(chosen, "kv-heads", kv_heads);
    free(kv_heads);
    free(size);
    return true;
}

static void edge_cases(text_list *cases)
{
    op_add_cases(cases,
                 "1x1x1x1 1x1x2x1 1x2x3x4 2x3x5x7 1x7x1x9 3x1x17x16 2x8x8x8 1x9x33x15 2x16x16x32 "
                 "1x17x7x33 2x1x257x64 1x3x1000x80 1x33x65x17 2x64x64x64 1x65x129x24 1x131x97x128 "
                 "1x5x37x200 3x1x4099x32 1x257x300x12",
                 "dtype=f32");
    op_add_cases(cases,
                 "1x1x1x1 1x2x2x3 2x5x9x8 1x1x70x16 2x33x33x20 1x70x131x16 1x200x200x8 1x3x1001x8",
                 "causal");
    op_add_cases(cases, "2x1x9x5 6x1x131x32 4x19x23x16", "kv-heads=2");
    op_add_cases(cases, "3x2x67x24 12x1x50x16 3x50x61x8", "kv-heads=1 causal");
    op_add_cases(cases, "1x1x1x1 2x2x67x19 2x21x37x40", "dtype=f16");
    op_add_cases(cases, "2x2x67x19 2x21x37x40", "dtype=bf16 causal");
    op_add_cases(cases, "2x2x19x18 2x21x37x9", "layout=padded");
    op_add_cases(cases, "2x2x19x18 4x11x17x9", "layout=f:step:flip:f kv-heads=2");
}

static bool short_form_takes(const problem *self, size_t alignment, failure *why)
{
    (void)alignment;
    return (problem_get(self, "causal") == 0 &&
            problem_get(self, "kv-heads") == problem_get(self, "heads")) ||
           fail(why, "the short form has no --causal or --kv-heads");
}

static void call_short_form(const problem *self, void (*function)(void), const tb_call *call)
{
    typedef void form(size_t heads, size_t queries, size_t keys, size_t depth, const float *q,
                      const float *k, const float *v, float *out);
    (void)self;
    const tb_tensor *q = &call->in[ATTENTION_Q], *k = &call->in[ATTENTION_K];
    ((form *)function)(q->shape[0], q->shape[1], k->shape[1], q->shape[2], q->data, k->data,
                       call->in[ATTENTION_V].data, call->out.data);
}

static const op attention = {
    .name = "attention",
    .summary = "out = softmax(Q K^T / sqrt(D)) V, for each head",
    .sizes = "HxQxKxD (heads, queries, keys and depth), or N for 1xNxNx64",
    .preset_size = "8x256x256x64",
    .order = 8,
    .dtypes = F32_STORAGE_TYPES,
    .options =
        (const op_option[]){
            {"kv-heads", "N", "heads of K and V, each of which serves a run of Q's (default: H)",
             VALUE_PLAIN},
            {"causal", NULL, "query i sees only the keys up to i + K - Q", VALUE_PLAIN},
            {0}},
    .size_names = "heads queries keys depth",
    .build = build,
    .fit_inputs = fit_inputs,
    .rounds = attention_rounds,
    .fill = attention_fill,
    .reference = attention_reference,
    .edge_cases = edge_cases,
    .signature = "void attention(size_t heads, size_t queries, size_t keys, size_t depth, "
                 "const float *q, const float *k, const float *v, float *out)",
    .short_form_takes = short_form_takes,
    .call_short_form = call_short_form,
};
OP_REGISTER(attention)
