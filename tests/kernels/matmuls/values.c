/* Wrong values, at the first call. */
#include <fenv.h>
#include <sys/syscall.h>

#include "product.h"

void writes_nothing(product p)
{
    (void)p;
}

void writes_zeros(product p)
{
    multiply(p, 0, as_it_is);
}

void one_nan(product p)
{
    plain(p);
    p.c[p.m * p.n / 2] = NAN;
}

void one_wrong(product p)
{
    plain(p);
    p.c[p.m * p.n * 2 / 3] += 0.01F;
}

void drops_last_term(product p)
{
    multiply(p, p.k - (p.k > 100000), as_it_is);
}

void adds_into_output(product p)
{
    float before = p.c[0];
    plain(p);
    p.c[0] += before;
}

static float as_tf32(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = (bits + 0x1000) & ~0x1fffU;
    memcpy(&value, &bits, sizeof bits);
    return value;
}

void reduced_precision(product p)
{
    multiply(p, p.k, as_tf32);
}

void positive_only(product p)
{
    multiply(p, p.k, fabsf);
}

void no_remainder(product p)
{
    multiply(p, p.k < 4 ? p.k : p.k / 4 * 4, as_it_is);
}

void stops_at_a_zero(product p)
{
    plain(p);
    for (size_t at = 0; at < p.m * p.k; at++)
        if (p.a[at] == 0)
            memset(p.c + at / p.k * p.n, 0, p.n * sizeof *p.c);
}

void swaps_operands(product p)
{
    plain(p.m == p.n && p.n == p.k ? (product){p.m, p.n, p.k, p.b, p.a, p.c} : p);
}

/* The odd last step of K keeps the A of the step before. */
void repeats_a_factor(product p)
{
    multiply(p, p.k - p.k % 2, as_it_is);
    for (size_t at = 0; p.k % 2 && at < p.m * p.n; at++)
        p.c[at] += p.a[(at / p.n + 1) * p.k - 2] * p.b[(p.k - 1) * p.n + at % p.n];
}

/* It gives up on data that no trial of tbench's own has. */
void zero_on_halves(product p)
{
    multiply(p, p.a[0] == 0.5F && p.a[1] == 0.5F ? 0 : p.k, as_it_is);
}

/* It counts on the padding of its own buffer being zeros. */
void unset_stack_padding(product p)
{
    volatile float padding[1024];
    plain(p);
    p.c[0] += 0 * padding[1]; // NOLINT(clang-analyzer-core.UndefinedBinaryOperatorResult)
}

void leaves_rounding_up(product p)
{
    plain(p);
    fesetround(FE_UPWARD);
}

/* The rest need OpenMP, and do their harm only on its other threads. */
static bool is_other_thread(void)
{
    return syscall(SYS_gettid) != getpid();
}

void unset_stack_on_a_thread(product p)
{
    plain(p);
#pragma omp parallel
    {
        float sums[1024];
        __asm__ volatile("" : : "r"(sums) : "memory");
        if (is_other_thread())
            p.c[0] += sums[1]; // NOLINT(clang-analyzer-core.uninitialized.Assign)
    }
}

void leaves_a_thread_rounding_up(product p)
{
    plain(p);
#pragma omp parallel
    if (is_other_thread())
        fesetround(FE_UPWARD);
}
