/* Which CPU this is, and which instruction sets it runs. */
#ifndef HARNESS_MACHINE_CPU_H
#define HARNESS_MACHINE_CPU_H

#include "harness/base/failure.h"
#include "variants/tbench.h"

char *cpu_name(void); /* NULL if CPUID cannot tell, as on arm64 */

const char *cpu_microarchitecture(void); /* "Zen 3"; NULL for one that is not known */

bool cpu_has(tb_isa isa);
tb_isa cpu_best_isa(void);

unsigned cpu_extensions(tb_isa isa); /* the CPU's TB_CPU_ bits that `isa` can use */

const char *isa_name(tb_isa isa);
bool isa_parse(const char *text, tb_isa *isa, failure *why); /* fails if this CPU lacks it */

/* The cache whose misses Linux's generic event counts on this CPU: "L1", "L2" or "last level". */
const char *cpu_counted_cache(void);

#endif
