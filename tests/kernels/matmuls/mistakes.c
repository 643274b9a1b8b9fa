/* Mistakes that tbench can name. */
#include <pthread.h>
#include <sys/stat.h>

#include "product.h"

static void multiply_as(product p, bool a_by_columns, bool b_by_columns, bool c_by_columns)
{
    for (size_t i = 0; i < p.m; i++)
        for (size_t j = 0; j < p.n; j++) {
            float sum = 0;
            for (size_t q = 0; q < p.k; q++)
                sum += p.a[a_by_columns ? q * p.m + i : i * p.k + q] *
                       p.b[b_by_columns ? j * p.k + q : q * p.n + j];
            p.c[c_by_columns ? j * p.m + i : i * p.n + j] = sum;
        }
}

void column_major(product p)
{
    multiply_as(p, true, true, true);
}

void transposed_a(product p)
{
    multiply_as(p, true, false, false);
}

void transposed_b(product p)
{
    multiply_as(p, false, true, false);
}

void sizes_as_m_k_n(product p)
{
    plain((product){p.m, p.k, p.n, p.a, p.b, p.c});
}

void accumulates(product p)
{
    for (size_t at = 0; at < p.m * p.n; at++)
        for (size_t q = 0; q < p.k; q++)
            p.c[at] += p.a[at / p.n * p.k + q] * p.b[q * p.n + at % p.n];
}

void column_major_and_accumulates(product p)
{
    for (size_t at = 0; at < p.m * p.n; at++)
        for (size_t q = 0; q < p.k; q++)
            p.c[at] += p.a[q * p.m + at % p.m] * p.b[at / p.m * p.k + q];
}

void unset_heap(product p)
{
    volatile float *sums = malloc(p.n * sizeof *sums);
    plain(p);
    p.c[0] += sums[0]; // NOLINT(clang-analyzer-core.uninitialized.Assign)
    free((void *)sums);
}

static size_t threads_allowed(void)
{
    const char *count = getenv("OMP_NUM_THREADS");
    return count ? strtoul(count, NULL, 10) : 1;
}

/* As a race would, but at every call: it spoils some element, and never the same. */
void races(product p)
{
    plain(p);
    if (threads_allowed() > 1)
        p.c[(size_t)getpid() % (p.m * p.n)] += (float)getpid();
}

void races_on_one_row(product p)
{
    (p.m == 1 ? races : plain)(p);
}

void drops_spare_rows(product p)
{
    p.m -= p.m % threads_allowed();
    plain(p);
}

static void *plain_on_a_large_frame(void *argument)
{
    volatile char frame[40 << 20];
    for (size_t i = sizeof frame; i > 0; i -= 1024)
        frame[i - 1] = 0;
    plain(*(product *)argument);
    return NULL;
}

void overflows_a_threads_stack(product p)
{
    pthread_t thread;
    pthread_create(&thread, NULL, plain_on_a_large_frame, &p);
    pthread_join(thread, NULL);
}

/* Only in the first process that gets here. */
void fails_once(product p)
{
    plain(p);
    if (p.k > 4 && mkdir("has-failed", 0700) == 0)
        p.c[0] = NAN;
}
