#include "harness/machine/probes.h"

#if defined(__AVX512F__)
#define WIDTH 64
#elif defined(__AVX2__)
#define WIDTH 32
#else
#define WIDTH 16
#endif

typedef float vector __attribute__((vector_size(WIDTH), may_alias));

/* Enough independent chains to fill every FMA pipe for its whole latency, within the registers.
 * KEEP makes the compiler produce a value and forget what it knew of it, at no cost. */
#if defined(__x86_64__)
#define CHAINS 12
#define HELD "x"
#elif defined(__aarch64__)
enum { CHAINS = 24 };
#define HELD "w"
#else
enum { CHAINS = 12 };
#define HELD "m"
#endif
#define KEEP(value) __asm__ volatile("" : "+" HELD(value))

enum { UNROLL = 256 / WIDTH };

static double multiply_add(size_t steps)
{
    vector sums[CHAINS], x = (vector){0} + 0.001F;
#pragma GCC unroll 24
    for (int i = 0; i < CHAINS; i++)
        sums[i] = (vector){0} + (float)i;
    for (size_t step = 0; step < steps; step++) {
#pragma GCC unroll 24
        for (int i = 0; i < CHAINS; i++) {
            KEEP(x);
            sums[i] += x * x;
        }
    }
#pragma GCC unroll 24
    for (int i = 0; i < CHAINS; i++) {
        vector sum = sums[i];
        KEEP(sum);
    }
    return 2.0 * CHAINS * (double)steps * WIDTH / sizeof(float);
}

/* Both macros add products of integers to a sum. ADD_DOTS uses a dot-product instruction.
 * ADD_WIDENED is the best that a CPU without one can do, and does not widen its sums any
 * further. */
#if defined(__AVX2__)
enum { WIDENED_PRODUCTS = WIDTH };
#define ADD_WIDENED "vpmaddubsw %2, %2, %1\nvpaddw %1, %0, %0"
#if defined(__AVX512F__)
#define ADD_DOTS "vpdpbusd %2, %2, %0"
#elif !defined(TBENCH_SIMDE)
#define ADD_DOTS "%{vex%} vpdpbusd %2, %2, %0"
#endif
#elif defined(__x86_64__)
enum { WIDENED_PRODUCTS = WIDTH / 2 };
#define ADD_WIDENED "movdqa %2, %1\npmaddwd %2, %1\npaddd %1, %0"
#elif defined(__aarch64__)
enum { WIDENED_PRODUCTS = WIDTH / 2 };
#define ADD_WIDENED "smlal %0.8h, %2.8b, %2.8b"
#ifdef __ARM_FEATURE_DOTPROD
#define ADD_DOTS "sdot %0.4s, %2.16b, %2.16b"
#else
#define ADD_DOTS ".arch armv8.2-a+dotprod\nsdot %0.4s, %2.16b, %2.16b"
#endif
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): asm takes only a bare string */
#define REPEAT_BYTES(instructions, steps)                                                          \
    do {                                                                                           \
        vector sums[CHAINS] = {0}, product, x = (vector){0} + 0.001F;                              \
        for (size_t step = 0; step < (steps); step++) {                                            \
            _Pragma("GCC unroll 24") for (int i = 0; i < CHAINS; i++) __asm__ volatile(            \
                instructions : "+" HELD(sums[i]), "=&" HELD(product) : HELD(x));                   \
        }                                                                                          \
    } while (0)
/* NOLINTEND(bugprone-macro-parentheses) */

static double multiply_bytes(size_t steps, bool has_dot_products)
{
#ifdef ADD_DOTS
    if (has_dot_products) {
        REPEAT_BYTES(ADD_DOTS, steps);
        return 2.0 * CHAINS * (double)steps * WIDTH;
    }
#endif
    (void)has_dot_products;
#ifdef ADD_WIDENED
    REPEAT_BYTES(ADD_WIDENED, steps);
    return 2.0 * CHAINS * (double)steps * (double)WIDENED_PRODUCTS;
#else
    return multiply_add(steps);
#endif
}

/* A store that does not first read the line that it overwrites. */
static inline void stream(vector *to, vector value)
{
#if defined(__AVX2__)
    __asm__("vmovntps %1, %0" : "=m"(*to) : "x"(value));
#elif defined(__x86_64__)
    __asm__("movntps %1, %0" : "=m"(*to) : "x"(value));
#else
    *to = value;
#endif
}

/* Runs over three arrays side by side, and returns how many reads and writes a step makes. */
__attribute__((always_inline)) static inline int sweep(traffic kind, vector *a, size_t length)
{
    vector *b = a + length, *c = b + length;
    for (size_t start = 0; start < length; start += UNROLL) {
#pragma GCC unroll 16
        for (size_t offset = 0; offset < UNROLL; offset++) {
            size_t i = start + offset;
            vector x = a[i], y = b[i], z = c[i];
            switch (kind) {
            case TRAFFIC_ADD: c[i] = x + y; break;
            case TRAFFIC_STREAMED_ADD: stream(&c[i], x + y); break;
            case TRAFFIC_STREAMED_COPY: stream(&b[i], x), stream(&c[i], x); break;
            case TRAFFIC_UPDATE: a[i] = y + z, b[i] = x + z; break;
            default:
                KEEP(x);
                KEEP(y);
                KEEP(z);
            }
        }
    }
    return kind == TRAFFIC_UPDATE ? 5 : 3;
}

static double move(traffic kind, char *memory, size_t bytes)
{
    size_t length = bytes / 3 / WIDTH / UNROLL * UNROLL;
    vector *a = (vector *)memory;
    /* Spelled out, so that each kind gets a loop of its own. */
    int passes = kind == TRAFFIC_READ           ? sweep(TRAFFIC_READ, a, length)
                 : kind == TRAFFIC_ADD          ? sweep(TRAFFIC_ADD, a, length)
                 : kind == TRAFFIC_UPDATE       ? sweep(TRAFFIC_UPDATE, a, length)
                 : kind == TRAFFIC_STREAMED_ADD ? sweep(TRAFFIC_STREAMED_ADD, a, length)
                                                : sweep(TRAFFIC_STREAMED_COPY, a, length);
    return passes * (double)length * WIDTH;
}

#define PROBES_OF(isa) probes_##isa
#define PROBES(isa) PROBES_OF(isa)
const probe_set PROBES(SIMD_ISA) = {multiply_add, multiply_bytes, move};
