/* The numbers that a kernel built against the released tbench.h has compiled in. They are the same
 * on x86-64 and arm64. A new field or constant gets a line here, and no line ever changes. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "variants/tbench.h"

static void assert_pinned(const char *name, size_t value, size_t released)
{
    if (value != released)
        fail_msg("%s is %zu, but was released as %zu", name, value, released);
}

#define PINNED(expression, released) assert_pinned(#expression, expression, released)

#define FIELD(type, field, offset, size)                                                           \
    (PINNED(offsetof(type, field), offset), PINNED(sizeof(__typeof__(((type *)0)->field)), size))

static void fields_keep_their_offsets_and_sizes(void **state)
{
    (void)state;
    FIELD(tb_tensor, data, 0, 8);
    FIELD(tb_tensor, dtype, 8, 4);
    FIELD(tb_tensor, axes, 12, 4);
    FIELD(tb_tensor, shape, 16, 256);
    FIELD(tb_tensor, stride, 272, 256);

    FIELD(tb_machine, isa, 0, 4);
    FIELD(tb_machine, l1, 8, 8);
    FIELD(tb_machine, l2, 16, 8);
    FIELD(tb_machine, l3, 24, 8);
    FIELD(tb_machine, parallel, 32, 8);
    FIELD(tb_machine, barrier, 40, 8);
    FIELD(tb_machine, scratch, 48, 8);
    FIELD(tb_machine, extensions, 56, 4);
    FIELD(tb_machine, cores_per_l3, 60, 4);

    FIELD(tb_call, in, 0, 8);
    FIELD(tb_call, inputs, 8, 8);
    FIELD(tb_call, out, 16, 528);
    FIELD(tb_call, relu, 544, 1);
    FIELD(tb_call, accumulate, 545, 1);
    FIELD(tb_call, scales, 552, 8);
    FIELD(tb_call, predicate, 560, 4);
    FIELD(tb_call, eps, 568, 8);
    FIELD(tb_call, falsy, 576, 8);
    FIELD(tb_call, machine, 584, 8);
    FIELD(tb_call, threads, 592, 4);
    FIELD(tb_call, params, 600, 64);
    FIELD(tb_call, library, 664, 8);
    FIELD(tb_call, device, 672, 4);
    FIELD(tb_call, state, 680, 8);
    FIELD(tb_call, source, 688, 8);
    FIELD(tb_call, impl, 696, 512);
    FIELD(tb_call, warning, 1208, 512);
    FIELD(tb_call, reason, 1720, 512);
    FIELD(tb_call, op, 2232, 8);
    FIELD(tb_call, outs, 2240, 8);
    FIELD(tb_call, outputs, 2248, 8);
    FIELD(tb_call, attributes, 2256, 8);
    FIELD(tb_call, attribute_count, 2264, 8);
    FIELD(tb_call, constants, 2272, 4);
    FIELD(tb_call, packed_bytes, 2280, 8);
    FIELD(tb_call, packed, 2288, 8);

    FIELD(tb_attribute, name, 0, 8);
    FIELD(tb_attribute, values, 8, 8);
    FIELD(tb_attribute, count, 16, 8);

    FIELD(tb_device, index, 0, 4);
    FIELD(tb_device, is_gpu, 4, 1);
    FIELD(tb_device, name, 5, 128);
    FIELD(tb_device, driver, 133, 128);
    FIELD(tb_device, memory, 264, 8);
    FIELD(tb_device, gflops, 272, 8);
    FIELD(tb_device, gflops_f64, 280, 8);
    FIELD(tb_device, gbps, 288, 8);
    FIELD(tb_device, cache, 296, 8);
    FIELD(tb_device, cache_gbps, 304, 8);

    FIELD(tb_device_api, name, 0, 8);
    FIELD(tb_device_api, source_suffix, 8, 8);
    FIELD(tb_device_api, describe, 16, 8);

    FIELD(tb_param, name, 0, 8);
    FIELD(tb_param, summary, 8, 8);
    FIELD(tb_param, preset, 16, 8);
    FIELD(tb_param, least, 24, 8);
    FIELD(tb_param, most, 32, 8);

    FIELD(tb_variant, op, 0, 8);
    FIELD(tb_variant, name, 8, 8);
    FIELD(tb_variant, alias, 16, 8);
    FIELD(tb_variant, summary, 24, 8);
    FIELD(tb_variant, order, 32, 4);
    FIELD(tb_variant, dtypes, 36, 4);
    FIELD(tb_variant, features, 40, 4);
    FIELD(tb_variant, params, 48, 320);
    FIELD(tb_variant, device, 368, 8);
    FIELD(tb_variant, load, 376, 8);
    FIELD(tb_variant, prepare, 384, 8);
    FIELD(tb_variant, upload, 392, 8);
    FIELD(tb_variant, run, 400, 8);
    FIELD(tb_variant, wait, 408, 8);
    FIELD(tb_variant, download, 416, 8);
    FIELD(tb_variant, release, 424, 8);
    FIELD(tb_variant, step, 432, 24);
    FIELD(tb_variant, caveats, 456, 16);
    FIELD(tb_variant, pack, 472, 8);
}

/* These are elements of arrays, and lie within other structs. The rest may grow at their end. */
static void tensors_and_params_keep_their_sizes(void **state)
{
    (void)state;
    PINNED(sizeof(tb_tensor), 528);
    PINNED(sizeof(tb_param), 40);
    PINNED(sizeof(tb_attribute), 24);
}

static void constants_keep_their_values(void **state)
{
    (void)state;
    PINNED(TB_MAX_AXES, 32);
    PINNED(TB_MAX_INPUTS, 1024);
    PINNED(TB_MAX_PARAMS, 8);
    PINNED(TB_MAX_TEXT, 512);

    PINNED(TB_F32, 0);
    PINNED(TB_F64, 1);
    PINNED(TB_F16, 2);
    PINNED(TB_BF16, 3);
    PINNED(TB_BOOL, 4);
    PINNED(TB_I8, 5);
    PINNED(TB_U8, 6);
    PINNED(TB_I16, 7);
    PINNED(TB_U16, 8);
    PINNED(TB_I32, 9);
    PINNED(TB_U32, 10);
    PINNED(TB_I64, 11);
    PINNED(TB_U64, 12);
    PINNED(TB_Q8_0, 13);
    PINNED(TB_Q4_0, 14);
    PINNED(TB_Q4_K, 15);
    PINNED(TB_Q6_K, 16);

    PINNED(TB_PORTABLE, 0);
    PINNED(TB_AVX2, 1);
    PINNED(TB_AVX512, 2);
    PINNED(TB_NEON, 3);

    PINNED(TB_OK, 0);
    PINNED(TB_UNSUPPORTED, 1);
    PINNED(TB_UNAVAILABLE, 2);
    PINNED(TB_ERROR, 3);
    PINNED(TB_WRONG, 4);

    PINNED(TB_EQ, 0);
    PINNED(TB_NE, 1);
    PINNED(TB_LT, 2);
    PINNED(TB_LE, 3);
    PINNED(TB_GT, 4);
    PINNED(TB_GE, 5);
    PINNED(TB_CLOSE, 6);
    PINNED(TB_FAR, 7);
    PINNED(TB_AND, 8);
    PINNED(TB_OR, 9);
    PINNED(TB_XOR, 10);
    PINNED(TB_ABS_LT, 11);
    PINNED(TB_ABS_LE, 12);
    PINNED(TB_ABS_GT, 13);
    PINNED(TB_ABS_GE, 14);
    PINNED(TB_ISINF, 15);
    PINNED(TB_ISNAN, 16);
    PINNED(TB_FINITE, 17);
    PINNED(TB_NONFINITE, 18);

    PINNED(TB_THREADED, 1);
    PINNED(TB_STRIDED, 2);
    PINNED(TB_PACKS, 32);

    PINNED(TB_CPU_AVX_VNNI, 1);
    PINNED(TB_CPU_AVX512_VNNI, 2);
    PINNED(TB_CPU_AVX512_BF16, 4);
    PINNED(TB_CPU_AMX, 8);
    PINNED(TB_CPU_DOTPROD, 16);
    PINNED(TB_CPU_I8MM, 32);
    PINNED(TB_CPU_SVE, 64);
    PINNED(TB_CPU_SME, 128);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_keep_their_offsets_and_sizes),
        cmocka_unit_test(tensors_and_params_keep_their_sizes),
        cmocka_unit_test(constants_keep_their_values),
    };
    return cmocka_run_group_tests_name("contract", tests, NULL, NULL);
}
