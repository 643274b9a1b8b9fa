#include "harness/definition/source.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "harness/base/file.h"
#include "harness/definition/glue.h"
#include "harness/definition/pragmas.h"
#include "harness/definition/precision.h"
#include "harness/load/keys.h"
#include "harness/machine/signals.h"

static char *in_folder(const op_source *self, const char *name)
{
    return text_format("%s/%s", self->compiler->folder, name);
}

static bool does_not_compile(const op_source *self, failure *why)
{
    return !signals_interrupted() && !compiler_is_broken(self->compiler, why) &&
           fail_at(why, "the definition does not compile");
}

static bool read_tokens(op_source *self, const char *path, failure *why)
{
    char *expanded = in_folder(self, "definition.i"), *text = NULL;
    bool ok = ((compiler_check(self->compiler, path, why) &&
                compiler_preprocess(self->compiler, path, false, expanded, why)) ||
               does_not_compile(self, why)) &&
              keys_read_op_pragmas(expanded, &self->keys, why) &&
              file_read_text(expanded, MOST_SOURCE_BYTES, &text, why);
    if (ok)
        self->tokens = tokens_of(text);
    free(expanded);
    return ok;
}

/* The default size and settings are left out, since a problem's text has those that were used. */
static uint64_t digest_of(const op_source *self)
{
    uint64_t digest = 0;
    for (const token *at = self->tokens.items; at->length; at++)
        digest = at->is_own ? text_digest(digest, at->start, (size_t)at->length) : digest;
    for (size_t i = 0; i < self->keys.count; i++) {
        const char *key = self->keys.items[i].key, *value = settings_get(&self->keys, key);
        if (strcmp(key, "size") != 0 && strncmp(key, "set.", 4) != 0)
            digest = text_digest(text_digest(digest, key, strlen(key)), value, strlen(value));
    }
    return digest;
}

static void start_outline(op_source *self, const char *path)
{
    const signature *function = &self->signature;
    outline *own = &self->outline;
    char *declared = signature_with_pointers(function);
    snprintf(own->name, sizeof own->name, "%s", function->name);
    snprintf(own->path, sizeof own->path, "%s", path);
    snprintf(own->digest, sizeof own->digest, "%016" PRIx64, digest_of(self));
    snprintf(own->signature, sizeof own->signature, "%s", declared);
    free(declared);

    for (; own->count < function->count; own->count++) {
        const declaration *written = &function->parameters[own->count];
        parameter *each = &own->parameters[own->count];
        snprintf(each->name, sizeof each->name, "%s", written->name);
        each->axes = (int)written->bounds.count;
        each->kind = each->axes ? PARAMETER_ARRAY : PARAMETER_SIZE;
    }
    if (function->returns)
        own->parameters[own->count++] = (parameter){.name = "result", .kind = PARAMETER_ARRAY};
}

/* An error in the glue starts with the words that glue.c's blame() set, and a meaningless
 * position. */
static bool build_as_written(const op_source *self, const char *path, failure *why)
{
    char *glue = glue_in_full(&self->signature, &self->keys);
    char *object = in_folder(self, WRITTEN_OBJECT);
    bool ok = compiler_build_sequel(self->compiler, path, glue, object, why);
    free(object);
    free(glue);
    const failure said = *why;
    const char *error = ok ? NULL : strstr(said.text, "error: ");
    if (!error || !strstr(said.text, ":1:"))
        return ok || does_not_compile(self, why);
    int blamed = (int)strcspn(said.text, ":");
    if (strncmp(said.text, "the type", 8) == 0)
        return fail(why,
                    "%.*s must be float, double or an integer; for a struct or a complex number, "
                    "give the array one more axis, as in `float x[n][2]`",
                    blamed, said.text);
    return fail(why, "%.*s must be C over the sizes and scalars: %.600s", blamed, said.text,
                error + strlen("error: "));
}

bool source_open(op_source *self, const compiler *cc, const char *path, failure *why)
{
    *self = (op_source){.compiler = cc};
    if (access(path, R_OK) != 0)
        return fail(why, "%s", strerror(errno));
    char *stem = file_stem(path);
    bool ok =
        read_tokens(self, path, why) && signature_read(&self->tokens, stem, &self->signature, why);
    free(stem);
    if (ok)
        start_outline(self, path);
    return ok && build_as_written(self, path, why);
}

static void assign_types(outline *own, const figures *types)
{
    for (size_t i = 0; i < own->count; i++) {
        parameter *each = &own->parameters[i];
        char code[8];
        snprintf(code, sizeof code, "%c%.0f", (int)types->of[i].letter, types->of[i].bytes);
        for (size_t dtype = 0; dtype < dtype_count; dtype++)
            if (dtype_table[dtype].npy && strcmp(dtype_table[dtype].npy, code) == 0)
                each->dtype = dtype_in_files((tb_dtype)dtype);
        if (each->kind == PARAMETER_SIZE && dtype_is_float(each->dtype))
            each->kind = PARAMETER_SCALAR;
        each->role = types->of[i].is_const != 0 && each->axes ? ROLE_INPUT : ROLE_OUTPUT;
        each->preset = NAN;
    }
}

/* The inputs come first among a problem's operands. */
static bool number_operands(outline *own, failure *why)
{
    size_t count = 0, inputs = 0;
    for (int outputs = 0; outputs < 2; outputs++) {
        inputs = count;
        for (parameter *each = own->parameters; each < own->parameters + own->count; each++)
            if (each->kind == PARAMETER_ARRAY && (each->role != ROLE_INPUT) == outputs)
                each->operand = count++;
    }
    return count > inputs ||
           fail(why, "%s has no output; that is an array which is not const, or what it returns",
                own->name);
}

static void build_in(const op_source *self, precision wanted, const char *name)
{
    char *text = precision_rewrite(&self->tokens, wanted), *object = in_folder(self, name);
    char *glue = glue_for_running(&self->signature);
    token_list glue_tokens = tokens_of(glue);
    char *rewritten = precision_rewrite(&glue_tokens, wanted);
    failure shows_on_loading;
    text_append(&text, "%s", rewritten);
    compiler_build_expanded(self->compiler, text, object, &shows_on_loading);
    free(rewritten);
    tokens_free(&glue_tokens);
    free(object);
    free(text);
}

bool source_finish(op_source *self, const figures *types, failure *why)
{
    outline *own = &self->outline;
    assign_types(own, types);
    if (!pragmas_apply(&self->keys, own, why) || !number_operands(own, why))
        return false;

    unsigned dtypes = 0;
    for (size_t i = 0; i < own->count; i++)
        dtypes |=
            own->parameters[i].kind == PARAMETER_ARRAY ? TB_TYPE(own->parameters[i].dtype) : 0;
    bool is_single = dtypes & TB_TYPE(TB_F32) && !(dtypes & TB_TYPE(TB_F64));
    build_in(self, precision_probe(is_single), PROBE_OBJECT);
    build_in(self, precision_wide(is_single), WIDE_OBJECT);
    return true;
}

void source_free(op_source *self)
{
    tokens_free(&self->tokens);
    signature_free(&self->signature);
    settings_free(&self->keys);
}

bool source_uses_openmp(const op_source *self)
{
    return strstr(self->tokens.text, "#pragma omp parallel");
}

bool source_may_pun(const op_source *self)
{
    for (const token *at = self->tokens.items; at->length; at++)
        if (at->is_own &&
            token_is_among(at, "union memcpy __builtin_memcpy memset __builtin_memset"))
            return true;
    return false;
}
