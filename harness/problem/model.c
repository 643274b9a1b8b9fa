#include "harness/problem/model.h"

#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/base/settings.h"
#include "harness/problem/gguf.h"

enum { MOST_PRODUCTS = 1000, MOST_NAMES = 24, MOST_REASONS = 24 };

static void name_model(model *self, const char *name, const char *dtype)
{
    *self = (model){.name = dtype ? text_format("%s in %s", name, dtype) : text_copy(name)};
}

static bool add_matrices(model *self, const char *name, model_product like, failure *why)
{
    model_product *own = self->products;
    size_t i = 0;
    while (i < self->count &&
           (own[i].n != like.n || own[i].k != like.k || strcmp(own[i].dtype, like.dtype) != 0))
        i++;
    if (i == MOST_PRODUCTS)
        return fail(why, "more than the limit of %d shapes of matrix", MOST_PRODUCTS);
    if (i == self->count) {
        own = self->products = grow(own, self->count++, sizeof *own);
        own[i] = (model_product){.n = like.n, .k = like.k, .dtype = like.dtype};
    }
    if (own[i].names.count < MOST_NAMES && !text_list_has(&own[i].names, name))
        text_list_add(&own[i].names, name);
    own[i].uses += like.uses;
    self->weights += like.uses * (double)like.n * (double)like.k;
    return true;
}

void model_free(model *self)
{
    for (size_t i = 0; i < self->count; i++)
        text_list_free(&self->products[i].names);
    text_list_free(&self->notes);
    free(self->products);
    free(self->name);
}

/* ---- Built in ---- */

/* The types are those of llama.cpp's Q4_K_M: half the layers have attn_v and ffn_down in q6_k. */
static const struct {
    const char *name;
    uint64_t n, k;
    const char *dtype;
    double uses;
} llama_3_8b[] = {
    {"attn_q", 4096, 4096, "q4_k", 32},    {"attn_output", 4096, 4096, "q4_k", 32},
    {"attn_k", 1024, 4096, "q4_k", 32},    {"attn_v", 1024, 4096, "q4_k", 16},
    {"attn_v", 1024, 4096, "q6_k", 16},    {"ffn_gate", 14336, 4096, "q4_k", 32},
    {"ffn_up", 14336, 4096, "q4_k", 32},   {"ffn_down", 4096, 14336, "q4_k", 16},
    {"ffn_down", 4096, 14336, "q6_k", 16}, {"output", 128256, 4096, "q6_k", 1},
};

bool model_built_in(model *self, const char *name, const char *dtype, failure *why)
{
    static const char *const names[] = {"llama-3-8b"};
    size_t index;
    name_model(self, names[0], dtype);
    bool ok = text_choose("model", name, names, COUNT_OF(names), &index, why);
    for (size_t i = 0; ok && i < COUNT_OF(llama_3_8b); i++)
        ok = add_matrices(self, llama_3_8b[i].name,
                          (model_product){.n = llama_3_8b[i].n,
                                          .k = llama_3_8b[i].k,
                                          .dtype = dtype ? dtype : llama_3_8b[i].dtype,
                                          .uses = llama_3_8b[i].uses},
                          why);
    return ok;
}

/* ---- From a file ---- */

/* "attn_q" of "blk.7.attn_q.weight". */
static char *kind_of(const char *name)
{
    int layer = 0;
    (void)sscanf(name, "blk.%*[0-9].%n", &layer);
    char *kind = text_copy(name + layer);
    if (text_ends_with(kind, ".weight"))
        *strrchr(kind, '.') = '\0';
    return kind;
}

static bool has_tensor(const gguf_header *header, const char *name)
{
    for (size_t i = 0; i < header->count; i++)
        if (strcmp(header->tensors[i].name, name) == 0)
            return true;
    return false;
}

/* Embedding tables are only looked up, unless they are tied: then they are the output layer too. */
static bool is_multiplied_by(const gguf_tensor *tensor, bool are_tied)
{
    bool is_looked_up = strstr(tensor->name, "_embd.") || strstr(tensor->name, "token_types.");
    return tensor->axes >= 2 && gguf_values(tensor) > 0 &&
           (!is_looked_up || (are_tied && strcmp(tensor->name, "token_embd.weight") == 0));
}

/* NULL for a tensor that is run. */
static char *reason_to_skip(const gguf_tensor *tensor, bool are_tied, const char *dtype)
{
    if (!is_multiplied_by(tensor, are_tied))
        return text_copy(tensor->axes < 2 ? "not matrices" : "looked up, not multiplied");
    if (gguf_values(tensor) > (double)tensor->lengths[0] * (double)tensor->lengths[1])
        return text_copy("stacks of matrices, such as experts");

    const dtype_traits *own = gguf_quantised_type(tensor->type);
    tb_dtype asked;
    failure told_elsewhere;
    if (dtype && dtype_parse(dtype, &asked, &told_elsewhere))
        own = dtype_of(asked);
    if (own && own->blocks && tensor->lengths[0] % own->blocks->values != 0)
        return text_format("rows that are not whole blocks of %s", own->name);
    if (own)
        return NULL;
    char *type = gguf_type_name(tensor->type);
    char *reason = text_format("matrices in %s, a type that qmatmul lacks", type);
    free(type);
    return reason;
}

/* The warning names only the first tensor of each kind, and counts the rest. */
static char *describe_skipped(const model *self, const setting *skipped)
{
    text_list kinds = {0};
    char *text = text_format("%s: skipped", self->name);
    for (size_t i = 0; i < skipped->values.count && kinds.count < MOST_NAMES; i++) {
        char *kind = kind_of(skipped->values.items[i]);
        if (!text_list_has(&kinds, kind)) {
            text_append(&text, "%s %s", kinds.count ? "," : "", skipped->values.items[i]);
            text_list_add(&kinds, kind);
        }
        free(kind);
    }
    if (skipped->values.count > kinds.count)
        text_append(&text, " and %zu more like them", skipped->values.count - kinds.count);
    text_append(&text, " (%s)", skipped->key);
    text_list_free(&kinds);
    return text;
}

static bool add_tensors(model *self, const gguf_header *header, const char *dtype, failure *why)
{
    settings skipped = {0}; /* the names, by reason */
    double all_weights = 0;
    bool ok = true, are_tied = header->parts <= 1 && !has_tensor(header, "output.weight");
    for (size_t i = 0; ok && i < header->count; i++) {
        const gguf_tensor *each = &header->tensors[i];
        char *reason = reason_to_skip(each, are_tied, dtype), *kind = kind_of(each->name);
        all_weights += is_multiplied_by(each, are_tied) ? gguf_values(each) : 0;
        if (reason)
            settings_add(&skipped, skipped.count < MOST_REASONS ? reason : "for other reasons",
                         each->name);
        else
            ok = add_matrices(
                self, kind,
                (model_product){.n = each->lengths[1],
                                .k = each->lengths[0],
                                .dtype = dtype ? dtype : gguf_quantised_type(each->type)->name,
                                .uses = 1},
                why);
        free(kind);
        free(reason);
    }
    for (size_t i = 0; i < skipped.count; i++)
        text_list_take(&self->notes, describe_skipped(self, &skipped.items[i]));
    /* The name is shown beside the tokens per second, so it says if they cover only a part. */
    if (self->weights < 0.995 * all_weights)
        text_append(&self->name, " (%.0f%% of its weights)", 100 * self->weights / all_weights);
    if (header->parts > 1)
        text_append(&self->name, " (one of %u parts)", header->parts);
    settings_free(&skipped);
    return ok;
}

bool model_from_file(model *self, const char *path, const char *dtype, failure *why)
{
    gguf_header header;
    name_model(self, strrchr(path, '/') ? strrchr(path, '/') + 1 : path, dtype);
    bool ok =
        gguf_read(path, &header, why) &&
        (add_tensors(self, &header, dtype, why) || fail_at(why, "%s", path)) &&
        (self->count > 0 ||
         fail(why, "%s has no matrix in a type that qmatmul takes; choose a type with --dtype",
              path));
    free(header.tensors);
    return ok;
}
