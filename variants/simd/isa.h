/* Names for what is compiled once for each instruction set, and the choice among them.
 *
 *     a header:          SIMD_DECLARE(const kernel_table, kernels);
 *     a vector/ folder:  const kernel_table SIMD_NAME(kernels) = {...};
 *     a variant:         const kernel_table *table = SIMD_CHOOSE(kernels, call->machine->isa);
 *
 * A function type serves as well as a struct. */
#ifndef VARIANTS_SIMD_ISA_H
#define VARIANTS_SIMD_ISA_H

#include "variants/tbench.h"

#define SIMD_PASTE(name, isa) name##_##isa
#define SIMD_EXPAND(name, isa) SIMD_PASTE(name, isa)
#define SIMD_NAME(name) SIMD_EXPAND(name, SIMD_ISA)

#define SIMD_DECLARE(type, name)                                                                   \
    extern type name##_portable, name##_avx2, name##_avx512, name##_neon

#if defined(__x86_64__)
#define SIMD_CHOOSE(name, isa)                                                                     \
    ((isa) == TB_AVX512 ? &name##_avx512 : (isa) == TB_AVX2 ? &name##_avx2 : &name##_portable)
#elif defined(__aarch64__)
#define SIMD_CHOOSE(name, isa) ((isa) == TB_NEON ? &name##_neon : &name##_portable)
#else
#define SIMD_CHOOSE(name, isa) ((void)(isa), &name##_portable)
#endif

static inline const char *simd_isa_name(tb_isa isa)
{
    static const char *const names[] = {"portable", "avx2", "avx512", "neon"};
    return names[isa];
}

/* The `prepare` hook of a variant that has nothing to report but its instruction set. */
static inline tb_status simd_name_isa(tb_call *call)
{
    (void)snprintf(call->impl, sizeof call->impl, "%s", simd_isa_name(call->machine->isa));
    return TB_OK;
}

#endif
