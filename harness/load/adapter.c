#include "harness/load/adapter.h"

#include <stdlib.h>

#include "variants/hosted.h"

/* Uses only type names that C, C++, OpenCL C and CUDA share. A half type is given as its bits. */
static char *c_type(tb_dtype dtype)
{
    static const char *const integers[] = {[1] = "char", [2] = "short", [4] = "int", [8] = "long"};
    if (dtype == TB_F32 || dtype == TB_F64)
        return text_copy(dtype == TB_F32 ? "float" : "double");
    bool is_signed = !dtype_is_float(dtype) && dtype_of(dtype)->lowest < 0;
    return text_format("%s %s", is_signed ? "signed" : "unsigned", integers[dtype_bytes(dtype)]);
}

static const char *name_of(const adaptation *self, const form_parameter *which)
{
    return form_name(self->op, which->name, self->habits.is_column_major);
}

static const char *function_of(const adaptation *self)
{
    return keys_get(self->keys, "function") ? keys_get(self->keys, "function") : self->op->name;
}

/* On a device, what the definition returns is one more pointer. */
static char *call_of(const adaptation *self, const short_form *all, bool passes_result)
{
    if (keys_get(self->keys, "call"))
        return text_copy(keys_get(self->keys, "call"));
    char *call = text_format("%s(", function_of(self));
    for (size_t i = 0; i < all->count; i++)
        if (passes_result || all->parameters[i].kind != FORM_RESULT)
            text_append(&call, "%s%s", i ? ", " : "", all->parameters[i].name);
    text_append(&call, ")");
    return call;
}

/* A kernel's macros must not reach the parameters. */
static void add_undefs(char **text, const short_form *all)
{
    for (size_t i = 0; i < all->count; i++)
        text_append(text, "\n#undef %s", all->parameters[i].name);
    text_append(text, "\n");
}

/* In C++, as in C, a kernel may take quantised blocks by a pointer to its own type for them. */
#define ANY_POINTER(qualifier)                                                                     \
    "struct tb_any { void *tb_to; template <class tb_type> " qualifier                             \
    " operator tb_type *() const { return (tb_type *)tb_to; } };\n"

static void add_loose_blocks(char **text, const short_form *all)
{
    for (const form_parameter *each = all->parameters; each < all->parameters + all->count; each++)
        if (each->kind == FORM_ARRAY && dtype_of(each->dtype)->blocks)
            text_append(text, "\nconst tb_any tb_%s = {%s};\n#define %s tb_%s\n", each->name,
                        each->name, each->name, each->name);
}

static void add_body(char **text, const adaptation *self, const short_form *all, const char *before,
                     bool on_device)
{
    char *call = call_of(self, all, on_device);
    text_append(text, "\n#line 1 \"%s\"\n%s%s;\n}\n",
                keys_get(self->keys, "call") ? "call=" : "the short form", before, call);
    free(call);
}

/* ---- On the host ---- */

/* The input pointers are not const, since many kernels declare theirs without const. */
static char *c_declaration(const adaptation *self, const short_form *all, const char *function)
{
    char *parameters = NULL, *returned = NULL;
    for (const form_parameter *each = all->parameters; each < all->parameters + all->count;
         each++) {
        char *type = each->kind == FORM_SIZE         ? text_copy("size_t")
                     : dtype_of(each->dtype)->blocks ? text_copy("void")
                                                     : c_type(each->dtype);
        if (each->kind == FORM_RESULT)
            returned = text_copy(type);
        else
            text_append(&parameters, "%s%s %s%s", parameters ? ", " : "", type,
                        each->kind == FORM_ARRAY ? "*" : "", name_of(self, each));
        free(type);
    }
    char *text = text_format("%s %s(%s)", returned ? returned : "void", function,
                             parameters ? parameters : "void");
    free(returned);
    free(parameters);
    return text;
}

char *adapter_in_c(const adaptation *self, bool is_cxx, bool declares)
{
    short_form all = form_of(self->op, self->habits.dtype);
    bool has_call = keys_get(self->keys, "call");
    char *own = c_declaration(self, &all, function_of(self));
    char *adapter = c_declaration(self, &all, ADAPTER_FUNCTION),
         *text = text_copy("#include <stddef.h>");
    add_undefs(&text, &all);
    if (is_cxx)
        text_append(&text, ANY_POINTER(""));
    if (declares && !has_call)
        text_append(&text, "%s;\n", own);
    text_append(&text, "#pragma GCC diagnostic %s\n",
                is_cxx     ? "ignored \"-Wnarrowing\""
                : declares ? "ignored \"-Wimplicit-function-declaration\""
                : has_call ? "error \"-Wincompatible-pointer-types\""
                           : "ignored \"-Wincompatible-pointer-types\"");
    text_append(&text, "%s__attribute__((visibility(\"default\"))) %s {",
                is_cxx ? "extern \"C\" " : "", adapter);
    if (is_cxx && !has_call)
        add_loose_blocks(&text, &all);
    add_body(&text, self, &all, all.parameters[all.count - 1].kind == FORM_RESULT ? "return " : "",
             false);
    free(adapter);
    free(own);
    return text;
}

static void use_modules(char **text, const char *source)
{
    text_list lines = text_split(source, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        char name[MAX_FORM_NAME], next = '!';
        if (sscanf(text_lower(lines.items[i]), "module%*[ \t]%63[a-z0-9_] %c", name, &next) > 0 &&
            next == '!')
            text_append(text, "use %s\n", name);
    }
    text_list_free(&lines);
}

/* The sizes become default integers, and everything goes by reference, as Fortran has it. */
char *adapter_in_fortran(const adaptation *self, const char *source)
{
    short_form all = form_of(self->op, self->habits.dtype);
    bool returns = all.parameters[all.count - 1].kind == FORM_RESULT;
    char *text = text_format("%s " ADAPTER_FUNCTION "( &\n", returns ? "function" : "subroutine");
    char *declarations = NULL, *copies = text_copy("");
    for (size_t i = 0; i < all.count; i++) {
        const form_parameter *each = &all.parameters[i];
        const char *name = name_of(self, each),
                   *type = dtype_is_float(each->dtype) ? "real" : "integer";
        if (each->kind == FORM_RESULT) {
            text_append(&declarations, "%s(%zu) :: result\n", type, dtype_bytes(each->dtype));
            continue;
        }
        text_append(&text, "%s%s%s &\n", i ? ", " : "", each->kind == FORM_SIZE ? "tb_" : "", name);
        if (each->kind == FORM_SIZE) {
            text_append(&declarations, "integer(8), value :: tb_%s\ninteger :: %s\n", name, name);
            text_append(&copies, "%s = int(tb_%s)\n", name, name);
        } else {
            text_append(&declarations,
                        each->kind == FORM_SCALAR ? "%s(%zu), value :: %s\n" : "%s(%zu) :: %s(*)\n",
                        type, dtype_bytes(each->dtype), name);
        }
    }
    char *call = call_of(self, &all, true);
    text_append(&text, ") %sbind(c)\n", returns ? "result(result) " : "");
    use_modules(&text, source);
    text_append(&text, "%s%s%s &\n%s\nend\n", declarations, copies,
                strncasecmp(call, "call ", 5) == 0 ? "continue;" : "call", call);
    free(call);
    free(copies);
    free(declarations);
    return text;
}

/* ---- On a device ---- */

static void add_zeroing(char **text, const char *head, const char *global, const char *item)
{
    text_append(text,
                "\n%s {\n"
                "long tb_at = 4 * (long)(%s), tb_left = (long)tb_count - tb_at;\n"
                "if (tb_left >= 4) *(%s int *)(tb_bytes + tb_at) = 0;\n"
                "else while (tb_left-- > 0) tb_bytes[tb_at++] = 0; }\n",
                head, item, global);
}

char *adapter_in_opencl(const char *source)
{
    char *text = text_copy(source);
    add_zeroing(&text, "__kernel void " HOSTED_ZERO "(__global char *tb_bytes, long tb_count)",
                "__global", "get_global_id(0)");
    return text;
}

#define CUDA_KERNEL "extern \"C\" __attribute__((global)) void "

static void add_cuda_kernel(char **text, const adaptation *self, const char *bounds)
{
    short_form all = form_of(self->op, self->habits.dtype);
    char *numbers = text_copy("");
    add_undefs(text, &all);
    text_append(text, ANY_POINTER("__device__"));
    text_append(text, CUDA_KERNEL "%s " ADAPTER_FUNCTION "(", bounds);
    for (size_t i = 0; i < all.count; i++) {
        const form_parameter *each = &all.parameters[i];
        const char *name = name_of(self, each);
        char *type = each->kind == FORM_SIZE ? text_copy("long") : c_type(each->dtype);
        if (each->kind == FORM_SIZE || each->kind == FORM_SCALAR) {
            text_append(text, "%sdouble tb_%s", i ? ", " : "", name);
            text_append(&numbers, "const %s %s = tb_%s;\n", type, name, name);
        } else {
            text_append(text, "%s%s *%s", i ? ", " : "", type, name);
        }
        free(type);
    }
    text_append(text, ") {\n%s", numbers);
    if (!keys_get(self->keys, "call"))
        add_loose_blocks(text, &all);
    add_body(text, self, &all, "", true);
    free(numbers);
}

/* What a kernel takes from the C headers, which NVRTC lacks. The types are spelled as in the
 * toolkit's own headers, which declare them again. */
#define CUDA_STANDARD_NAMES                                                                        \
    "typedef unsigned int uint, uint32_t; typedef int int32_t; typedef unsigned long ulong;\n"     \
    "typedef long long int64_t; typedef unsigned long long uint64_t;\n"                            \
    "typedef short int16_t; typedef unsigned short ushort, uint16_t;\n"                            \
    "typedef signed char int8_t; typedef unsigned char uint8_t;\n"                                 \
    "#define INFINITY __int_as_float(0x7f800000)\n#define NAN __int_as_float(0x7fffffff)\n"        \
    "#define FLT_MAX 3.402823466e38f\n#define FLT_MIN 1.175494351e-38f\n"                          \
    "#define FLT_EPSILON 1.192092896e-7f\n#define DBL_MAX 1.7976931348623157e308\n"                \
    "#define INT_MAX 0x7fffffff\n#define INT_MIN (-INT_MAX - 1)\n"                                 \
    "#define M_PI 3.14159265358979323846\n"

/* One kernel cannot call another, so the user's become device functions. Their launch bounds go to
 * the one that calls them. */
char *adapter_in_cuda(const adaptation *self, const char *source)
{
    char *text = text_format(
        CUDA_STANDARD_NAMES
        "#undef __global__\n#define __global__ __device__ __attribute__((always_inline))\n"
        "#undef __launch_bounds__\n#define __launch_bounds__(...)\n"
        "%s",
        source);
    add_zeroing(&text, CUDA_KERNEL HOSTED_ZERO "(char *tb_bytes, double tb_count)", "",
                "(long)blockIdx.x * blockDim.x + threadIdx.x");
    add_cuda_kernel(&text, self,
                    strstr(source, "__launch_bounds__")
                        ? "__attribute__((launch_bounds(" HOSTED_GROUP_SIZE ")))"
                        : "");
    return text;
}

/* In OpenCL, a kernel that has local memory cannot be called by another, so the host makes the
 * call. */
bool adapter_device_call(const adaptation *self, bool has_adapter, char **function,
                         char **arguments, failure *why)
{
    short_form all = form_of(self->op, self->habits.dtype);
    if (has_adapter) {
        *function = text_copy(ADAPTER_FUNCTION);
        for (size_t i = 0; i < all.count; i++)
            text_append(arguments, "%s%s", i ? ", " : "", name_of(self, &all.parameters[i]));
        return true;
    }
    char *call = call_of(self, &all, true), *opening = strchr(call, '('),
         *closing = strrchr(call, ')');
    bool ok = (opening && closing > opening) ||
              fail(why, "call=: for OpenCL it is one call, as in sgemm(m, n, k, 1, a, b, 0, c)");
    if (ok) {
        *opening = *closing = '\0';
        *function = text_copy(text_trim(call));
        *arguments = text_copy(opening + 1);
    }
    free(call);
    return ok;
}
