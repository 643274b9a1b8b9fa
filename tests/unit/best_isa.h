/* The instruction set for a made-up machine whose kernels must run on the real one. */
#ifndef TESTS_UNIT_BEST_ISA_H
#define TESTS_UNIT_BEST_ISA_H

#include "variants/tbench.h"

static inline tb_isa best_isa(void)
{
#if defined(__x86_64__) && defined(TBENCH_SIMDE)
    return TB_AVX512;
#elif defined(__x86_64__)
    return __builtin_cpu_supports("avx512bw") ? TB_AVX512
           : __builtin_cpu_supports("avx2")   ? TB_AVX2
                                              : TB_PORTABLE;
#elif defined(__aarch64__)
    return TB_NEON;
#else
    return TB_PORTABLE;
#endif
}

static inline bool can_pair(void)
{
#if defined(__x86_64__) && !defined(TBENCH_SIMDE)
    return __builtin_cpu_supports("avx512bf16");
#else
    return best_isa() == TB_AVX512;
#endif
}

static inline bool can_generate(void)
{
    return best_isa() == TB_AVX2 || best_isa() == TB_AVX512;
}

#endif
