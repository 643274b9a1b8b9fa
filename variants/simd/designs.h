/* The CPU designs that some planners treat apart, when they use AVX-512. */
#ifndef VARIANTS_SIMD_DESIGNS_H
#define VARIANTS_SIMD_DESIGNS_H

#include "variants/tbench.h"

typedef enum {
    SIMD_OTHER_DESIGN,
    SIMD_ZEN_4,
    SIMD_ZEN_5, /* or later */
    SIMD_XEON,  /* any of Intel's; its rules were timed on an Ice Lake */
    SIMD_DESIGNS,
} simd_design;

static inline simd_design simd_design_of(tb_isa isa)
{
#if defined(__x86_64__)
    /* Zen 5 is the first of AMD's designs with this extension. */
    if (isa == TB_AVX512 && __builtin_cpu_is("amd"))
        return __builtin_cpu_supports("avx512vp2intersect") ? SIMD_ZEN_5 : SIMD_ZEN_4;
    if (isa == TB_AVX512 && __builtin_cpu_is("intel"))
        return SIMD_XEON;
#endif
    (void)isa;
    return SIMD_OTHER_DESIGN;
}

#endif
