/* Seeded machines for tests of the products. Tiny caches bring every edge of a block within reach
 * of small sizes. The threads are real ones. Include cmocka first. */
#ifndef TESTS_UNIT_MADE_UP_MACHINE_H
#define TESTS_UNIT_MADE_UP_MACHINE_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "harness/machine/pool.h"
#include "tests/unit/best_isa.h"

static uint64_t random_state;
static struct {
    void *start;
    size_t bytes;
} allocations[32];
static size_t allocation_count;

static inline size_t random_below(size_t limit)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(random_state >> 33) % limit;
}

/* Of the exact size, so that AddressSanitizer sees a step beyond it. */
static inline void *scratch(size_t bytes)
{
    assert_int_equal(posix_memalign(&allocations[allocation_count].start, 4096, bytes), 0);
    allocations[allocation_count].bytes = bytes;
    return memset(allocations[allocation_count++].start, 0, bytes);
}

static inline void free_all(void)
{
    while (allocation_count--) {
        if (allocations[allocation_count].bytes % 4096 == 0) /* it may hold generated code */
            mprotect(allocations[allocation_count].start, allocations[allocation_count].bytes,
                     PROT_READ | PROT_WRITE);
        free(allocations[allocation_count].start);
    }
    allocation_count = 0;
}

static inline tb_machine random_machine(void)
{
    tb_isa isas[] = {best_isa(), best_isa() == TB_AVX512 ? TB_AVX2 : best_isa(), TB_PORTABLE};
    return (tb_machine){.isa = isas[random_below(3)],
                        .l1 = 1 + random_below((size_t)64 << random_below(12)),
                        .l2 = 1 + random_below((size_t)1024 << random_below(12)),
                        .l3 = 1 + random_below(1 << 25),
                        .parallel = pool_run,
                        .barrier = pool_barrier,
                        .scratch = scratch,
                        .extensions = can_pair() ? TB_CPU_AVX512_BF16 : 0,
                        .cores_per_l3 = 1 + (int)random_below(6)};
}

#endif
