#include "variants/gpu/composer.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name, *text;
} components[] = {
#include "gpu_kernels.inc"
};

const char *gpu_type_name(tb_dtype dtype)
{
    static const char *const names[] = {"f32", "f64", "f16", "bf16", "u8",  "i8", "u8",
                                        "i16", "u16", "i32", "u32",  "i64", "u64"};
    return names[dtype];
}

tb_dtype gpu_real_type(const tb_call *call)
{
    bool wide = call->out.dtype == TB_F64;
    for (size_t i = 0; i < call->inputs; i++)
        wide |= call->in[i].dtype == TB_F64;
    return wide ? TB_F64 : TB_F32;
}

gpu_number gpu_real_number(tb_dtype real, double value)
{
    return real == TB_F64 ? (gpu_number){.f64 = value} : (gpu_number){.f32 = (float)value};
}

void gpu_print(gpu_source *source, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!source->stream || vfprintf(source->stream, format, arguments) < 0)
        source->fault = "memory";
    va_end(arguments);
}

void gpu_define(gpu_source *source, const char *name, size_t value)
{
    gpu_print(source, "#define %s %zu\n", name, value);
}

/* The word that `text` starts with, or else the first free one. */
static size_t find_word(const gpu_source *source, const char *text)
{
    size_t i = 0;
    while (i < GPU_MAX_WORDS - 1 && source->words[i].name &&
           strncmp(text, source->words[i].name, strlen(source->words[i].name)) != 0)
        i++;
    return i;
}

void gpu_let(gpu_source *source, const char *name, const char *format, ...)
{
    size_t i = find_word(source, name);
    source->words[i].name = name;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(source->words[i].value, sizeof source->words[i].value, format, arguments);
    va_end(arguments);
}

static void print_with_words(gpu_source *source, const char *text)
{
    for (const char *mark; (mark = strchr(text, '$'));) {
        size_t i = find_word(source, mark + 1);
        if (!source->words[i].name) {
            source->fault = "a word's meaning";
            return;
        }
        gpu_print(source, "%.*s%s", (int)(mark - text), text, source->words[i].value);
        text = mark + 1 + strlen(source->words[i].name);
    }
    gpu_print(source, "%s", text);
}

void gpu_include(gpu_source *source, const char *component)
{
    for (size_t i = 0; i < sizeof components / sizeof *components; i++) {
        if (strcmp(components[i].name, component) == 0) {
            gpu_print(source, "\n/* ---- %s ---- */\n\n", component);
            print_with_words(source, components[i].text);
            return;
        }
    }
    source->fault = component;
}

void gpu_include_each(gpu_source *source, const char *component, unsigned dtypes)
{
    for (tb_dtype dtype = TB_F32; dtype <= TB_U64; dtype++) {
        if (dtypes & TB_TYPE(dtype)) {
            gpu_let(source, "type", "%s", gpu_type_name(dtype));
            gpu_let(source, "register", "%s", tb_size_of(dtype) < 4 ? "int" : gpu_type_name(dtype));
            gpu_let(source, "bytes", "%zu", source->chunk * tb_size_of(dtype));
            gpu_include(source, component);
        }
    }
}

void gpu_source_start(gpu_source *source, const gpu_device *device, gpu_basics basics)
{
    source->stream = open_memstream(&source->text, &source->length);
    source->chunk = basics.chunk;
    gpu_define(source, "HAS_F64", device->has_f64);
    gpu_define(source, "IS_CPU", device->cpu_vector_bytes > 0);
    gpu_define(source, "SHUNS_INLINING", device->shuns_inlining);
    gpu_define(source, "CHUNK", basics.chunk);
    gpu_define(source, "GROUP", basics.group);

    const char *scalar = basics.real == TB_F64 ? "double" : "float";
    gpu_let(source, "real", "%s", gpu_type_name(basics.real));
    gpu_let(source, "scalar", "%s", scalar);
    /* A precision of 0 prints nothing for 0: one lane is `float`, not `float1`. */
    gpu_let(source, "vector", "%s%.0zu", scalar, basics.chunk > 1 ? basics.chunk : 0);
    gpu_include(source, device->api->dialect);
    gpu_include(source, "arguments.h");
    gpu_include(source, "types.cl");
}

tb_status gpu_source_finish(gpu_source *source, tb_call *call)
{
    if (source->stream && fflush(source->stream) != 0)
        source->fault = "memory";
    return source->fault ? tb_fail(call, TB_ERROR, "the composer lacks %s", source->fault) : TB_OK;
}

void gpu_source_free(gpu_source *source)
{
    if (source->stream)
        (void)fclose(source->stream);
    free(source->text);
}
