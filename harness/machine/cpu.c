#include "harness/machine/cpu.h"

#include "harness/base/memory.h"
#include "harness/base/text.h"

static const char *const isa_names[] = {"portable", "avx2", "avx512", "neon"};

#ifdef __x86_64__
#include <cpuid.h>
#include <libcpuid/libcpuid.h>

char *cpu_name(void)
{
    struct cpu_raw_data_t raw;
    struct cpu_id_t cpu;
    if (cpuid_get_raw_data(&raw) < 0 || cpu_identify(&raw, &cpu) < 0)
        return NULL;
    /* A virtual machine's brand is often just "AMD EPYC", so the family and model go with it. */
    return text_format("%s (family %d, model %d)", text_trim(cpu.brand_str), cpu.ext_family,
                       cpu.ext_model);
}

/* Asked of the compiler's runtime, since libcpuid ignores whether the system has enabled AVX and
 * misses AVX-512 on AMD. Every CPU with AVX2 and FMA has F16C too. */
bool cpu_has(tb_isa isa)
{
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#ifdef TBENCH_SIMDE
    bool avx512 = avx2;
#else
    bool avx512 = avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                  __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
#endif
    return isa == TB_PORTABLE || (isa == TB_AVX2 && avx2) || (isa == TB_AVX512 && avx512);
}

bool cpu_has_wider_units(void)
{
    enum { AMX_TILE = 1 << 24 };
    unsigned a, b, c, d;
    return __get_cpuid_count(7, 0, &a, &b, &c, &d) && d & AMX_TILE;
}
#else
#include <sys/auxv.h>

bool cpu_has_wider_units(void)
{
#ifdef __aarch64__
    enum { SVE = 1 << 22, SME = 1 << 23 };
    return getauxval(AT_HWCAP) & SVE || getauxval(AT_HWCAP2) & SME;
#else
    return true;
#endif
}

char *cpu_name(void)
{
    return NULL;
}

bool cpu_has(tb_isa isa)
{
#ifdef __aarch64__
    return isa == TB_PORTABLE || isa == TB_NEON;
#else
    return isa == TB_PORTABLE;
#endif
}
#endif

tb_isa cpu_best_isa(void)
{
    tb_isa isa = TB_NEON;
    while (!cpu_has(isa))
        isa--;
    return isa;
}

const char *isa_name(tb_isa isa)
{
    return isa_names[isa];
}

bool isa_parse(const char *text, tb_isa *isa, failure *why)
{
    size_t index;
    if (!text_choose("instruction set", text, isa_names, COUNT_OF(isa_names), &index, why))
        return false;
    *isa = (tb_isa)index;
    return cpu_has(*isa) || fail(why, "this CPU does not have %s; its best is %s", isa_name(*isa),
                                 isa_name(cpu_best_isa()));
}
