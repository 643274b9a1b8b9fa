/* The CPU designs that some planners treat apart, when they use AVX-512. */
#ifndef VARIANTS_SIMD_DESIGNS_H
#define VARIANTS_SIMD_DESIGNS_H

#include "variants/tbench.h"

typedef enum {
    SIMD_OTHER_DESIGN,
    SIMD_ZEN_4,
    SIMD_ZEN_5,           /* or later */
    SIMD_ICE_LAKE,        /* or any other of Intel's before the next */
    SIMD_SAPPHIRE_RAPIDS, /* or later */
    SIMD_DESIGNS,
} simd_design;

static inline simd_design simd_design_of(tb_isa isa)
{
#if defined(__x86_64__)
    /* Zen 5 is the first of AMD's designs with this extension. */
    if (isa == TB_AVX512 && __builtin_cpu_is("amd"))
        return __builtin_cpu_supports("avx512vp2intersect") ? SIMD_ZEN_5 : SIMD_ZEN_4;
    /* Of Intel's earlier designs, none has both of these. */
    if (isa == TB_AVX512 && __builtin_cpu_is("intel"))
        return __builtin_cpu_supports("avx512bf16") && __builtin_cpu_supports("avx512vbmi2")
                   ? SIMD_SAPPHIRE_RAPIDS
                   : SIMD_ICE_LAKE;
#endif
    (void)isa;
    return SIMD_OTHER_DESIGN;
}

static inline bool simd_is_xeon(simd_design design)
{
    return design == SIMD_ICE_LAKE || design == SIMD_SAPPHIRE_RAPIDS;
}

#endif
