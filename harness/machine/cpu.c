#include "harness/machine/cpu.h"

#include "harness/base/memory.h"
#include "harness/base/text.h"
#include "harness/machine/microarchitecture.h"

static const char *const isa_names[] = {"portable", "avx2", "avx512", "neon"};

#ifdef __x86_64__
#include <cpuid.h>
#include <libcpuid/libcpuid.h>

static bool identify(struct cpu_id_t *cpu)
{
    struct cpu_raw_data_t raw;
    return cpuid_get_raw_data(&raw) >= 0 && cpu_identify(&raw, cpu) >= 0;
}

typedef struct {
    int family, model, stepping;
} signature;

/* Read directly, since libcpuid 0.7 has moved these fields and deprecates the old ones. */
static signature read_signature(void)
{
    unsigned bits = 0, unused;
    __get_cpuid(1, &bits, &unused, &unused, &unused);
    unsigned family = bits >> 8 & 15;
    return (signature){.family = (int)(family + (family == 15 ? bits >> 20 & 255 : 0)),
                       .model = (int)((bits >> 4 & 15) | (bits >> 12 & 0xf0)),
                       .stepping = (int)(bits & 15)};
}

const char *cpu_microarchitecture(void)
{
    signature own = read_signature();
    return microarchitecture_of_x86(own.family, own.model, own.stepping);
}

const char *cpu_counted_cache(void)
{
    struct cpu_id_t cpu;
    bool is_amd = identify(&cpu) && (cpu.vendor == VENDOR_AMD || cpu.vendor == VENDOR_HYGON);
    return is_amd ? "L2" : "last level";
}

char *cpu_name(void)
{
    struct cpu_id_t cpu;
    if (!identify(&cpu))
        return NULL;
    /* A virtual machine's brand is often just "AMD EPYC", so the family and model go with it. */
    return text_format("%s (family %d, model %d)", text_trim(cpu.brand_str),
                       read_signature().family, read_signature().model);
}

/* Uses the compiler's runtime, since libcpuid ignores whether the system has enabled AVX and misses
 * AVX-512 on AMD. Every CPU with AVX2 and FMA has F16C too. */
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

unsigned cpu_extensions(tb_isa isa)
{
    enum { AVX512_VNNI = 1 << 11, AMX_TILE = 1 << 24, AVX_VNNI = 1 << 4, AVX512_BF16 = 1 << 5 };
    unsigned unused, c = 0, d = 0, more = 0;
    __get_cpuid_count(7, 0, &unused, &unused, &c, &d);
    __get_cpuid_count(7, 1, &more, &unused, &unused, &unused);
#ifdef TBENCH_SIMDE
    c |= AVX512_VNNI;
    more |= AVX_VNNI;
#endif
    unsigned narrow = more & AVX_VNNI ? TB_CPU_AVX_VNNI : 0;
    unsigned wide = (c & AVX512_VNNI ? TB_CPU_AVX512_VNNI : 0U) |
                    (more & AVX512_BF16 ? TB_CPU_AVX512_BF16 : 0U) |
                    (d & AMX_TILE ? TB_CPU_AMX : 0U);
    return isa == TB_AVX512 ? narrow | wide : isa == TB_AVX2 ? narrow : 0;
}
#else
#include <sys/auxv.h>

unsigned cpu_extensions(tb_isa isa)
{
    enum { DOTPROD = 1 << 20, SVE = 1 << 22, I8MM = 1 << 13, SME = 1 << 23 };
    unsigned long first = getauxval(AT_HWCAP), second = getauxval(AT_HWCAP2);
    if (isa != TB_NEON)
        return 0;
    return (first & DOTPROD ? TB_CPU_DOTPROD : 0U) | (first & SVE ? TB_CPU_SVE : 0U) |
           (second & I8MM ? TB_CPU_I8MM : 0U) | (second & SME ? TB_CPU_SME : 0U);
}

/* MIDR_EL1 is privileged, but Linux emulates reads of it if it reports HWCAP_CPUID. */
const char *cpu_microarchitecture(void)
{
    unsigned long midr = 0;
#ifdef __aarch64__
    if (getauxval(AT_HWCAP) & HWCAP_CPUID)
        __asm__("mrs %0, midr_el1" : "=r"(midr));
#endif
    return microarchitecture_of_arm(midr);
}

const char *cpu_counted_cache(void)
{
    return "L1";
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
