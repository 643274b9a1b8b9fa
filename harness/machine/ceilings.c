#include "harness/machine/ceilings.h"

#include <math.h>
#include <string.h>

#include "harness/machine/clock.h"
#include "harness/machine/cpu.h"
#include "harness/machine/limits.h"
#include "harness/machine/pages.h"
#include "harness/machine/pool.h"
#include "harness/machine/probes.h"

/* Each ceiling is tried in several sweeps, so that a short slowdown cannot spoil all its tries. */
#define BYTES_A_TRY (8 << 20)
enum { SWEEPS = 4, TRIES = 4, FMA_STEPS = 50000 };
enum { PROBE_STEPS = 20000, PROBE_BYTES = 24 << 10, PROBE_PASSES = 200 };

static const probe_set *best_probes(void)
{
    switch (cpu_best_isa()) {
#if defined(__x86_64__)
    case TB_AVX512: return &probes_avx512;
    case TB_AVX2: return &probes_avx2;
#elif defined(__aarch64__)
    case TB_NEON: return &probes_neon;
#endif
    default: return &probes_portable;
    }
}

/* Whether the CPU has integer dot products at the vector width of best_probes(). */
static bool has_dot_products(void)
{
    tb_isa isa = cpu_best_isa();
    return cpu_extensions(isa) &
           (isa == TB_AVX512 ? TB_CPU_AVX512_VNNI : TB_CPU_AVX_VNNI | TB_CPU_DOTPROD);
}

typedef struct {
    char *memory;
    size_t share; /* of the memory, for each thread */
    traffic kind;
    size_t bytes;                      /* for each thread to move; 0 for arithmetic */
    bool is_integer, has_dot_products; /* which arithmetic, if `bytes` is 0 */
    double done;                       /* by each thread */
} attempt;

static void touch(void *argument, int thread, int threads)
{
    (void)threads;
    attempt *self = argument;
    memset(self->memory + (size_t)thread * self->share, 0, self->share);
}

static void work(void *argument, int thread, int threads)
{
    (void)threads;
    attempt *self = argument;
    const probe_set *probes = best_probes();
    double done = self->bytes        ? 0
                  : self->is_integer ? probes->multiply_bytes(FMA_STEPS, self->has_dot_products)
                                     : probes->multiply_add(FMA_STEPS);
    while (self->bytes && done < BYTES_A_TRY)
        done += probes->move(self->kind, self->memory + (size_t)thread * self->share, self->bytes);
    if (thread == 0)
        self->done = done;
}

static void improve(double *best, attempt *what, int threads, int tries)
{
    for (int i = 0; i < tries; i++) {
        double start = clock_now();
        pool_run(threads, work, what);
        *best = fmax(*best, 1e-9 * threads * what->done / (clock_now() - start));
    }
}

/* Each thread's working set for each level: well inside that level, and well past the one
 * before. */
static void choose_sizes(const topology *machine, int threads, size_t bytes[MEMORY_LEVELS])
{
    double l2 = topology_capacity(machine, 2, threads), l3 = topology_capacity(machine, 3, threads);
    double totals[] = {
        topology_capacity(machine, 1, threads) * 0.75,
        l2 * 0.4,
        fmin(2 * l2, l2 + l3 / 2),
        fmin(fmax(4 * (l2 + l3), 64 << 20), limit_of_memory("") / 4),
    };
    for (int level = 0; level < MEMORY_LEVELS; level++)
        bytes[level] = round_up((size_t)(totals[level] / threads), 4096);
}

bool ceilings_measure(const topology *machine, int threads, ceilings *best, failure *why)
{
    size_t bytes[MEMORY_LEVELS];
    choose_sizes(machine, threads, bytes);
    attempt what = {.share = bytes[3] > bytes[2] ? bytes[3] : bytes[2],
                    .has_dot_products = has_dot_products()};
    pages memory = pages_map(what.share * (size_t)threads, true);
    if (!memory.start)
        return fail(why, "not enough memory");
    what.memory = memory.start;
    pool_run(threads, touch, &what);

    *best = (ceilings){0};
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (int level = 0; level < MEMORY_LEVELS; level++) {
            bool is_cache = level < MEMORY_LEVELS - 1;
            for (what.kind = 0; what.kind < TRAFFIC_KINDS; what.kind++) {
                what.bytes = bytes[level];
                if (!is_cache && what.kind == TRAFFIC_READ)
                    improve(&best->read_gbps, &what, threads, 2);
                else if (!is_cache || what.kind < TRAFFIC_STREAMED_COPY)
                    improve(&best->gbps[level], &what, threads, is_cache ? TRIES : 1);
                what.bytes = 0;
                what.is_integer = false;
                improve(&best->gflops, &what, threads, TRIES);
                what.is_integer = true;
                improve(&best->int8_gops, &what, threads, 1);
            }
        }
    best->gbps[MEMORY_LEVELS - 1] = fmax(best->gbps[MEMORY_LEVELS - 1], best->read_gbps);
    pages_unmap(&memory);
    return true;
}

static double probe_arithmetic(void)
{
    const probe_set *probes = best_probes();
    probes->multiply_add(PROBE_STEPS / 2); /* idle vector units take a while to wake */
    double start = clock_now(), done = probes->multiply_add(PROBE_STEPS);
    return 1e-9 * done / (clock_now() - start);
}

/* Moves data within L1 in narrow vectors, so that the limit is the core's instructions per
 * cycle. */
static double probe_traffic(void)
{
    static _Alignas(4096) char memory[PROBE_BYTES];
    probes_portable.move(TRAFFIC_UPDATE, memory, sizeof memory);
    double start = clock_now(), done = 0;
    for (int pass = 0; pass < PROBE_PASSES; pass++)
        done += probes_portable.move(TRAFFIC_ADD, memory, sizeof memory);
    return 1e-9 * done / (clock_now() - start);
}

core_speed ceilings_probe(void)
{
    double gflops = probe_arithmetic();
    return (core_speed){gflops, probe_traffic()};
}
