/* Pthreads: what OpenMP's pragma does, by hand. Each thread gets a band of the rows of A and C.
 * The threads are made and joined in every call. That takes tens of microseconds or more, which
 * shows beside `openmp` at small sizes, and is why `fast` keeps a pool. */
#include <pthread.h>
#include <string.h>

#include "variants/matmul/ladder.h"

typedef struct {
    size_t rows, n, k;
    const float *a, *b;
    float *c;
    pthread_t thread;
    bool has_thread;
} band;

static void *multiply_band(void *argument)
{
    const band *own = argument;
    size_t n = own->n, k = own->k;
    const float *restrict a = own->a, *restrict b = own->b;
    float *restrict c = own->c;
    memset(c, 0, own->rows * n * sizeof *c);
    for (size_t i = 0; i < own->rows; i++)
        for (size_t p = 0; p < k; p++)
            for (size_t j = 0; j < n; j++)
                c[i * n + j] += a[i * k + p] * b[p * n + j];
    return NULL;
}

static void multiply(const tb_call *call, size_t m, size_t n, size_t k, const float *a,
                     const float *b, float *c)
{
    band *bands = call->state;
    size_t count = (size_t)call->threads < m ? (size_t)call->threads : m;
    for (size_t t = 0; t < count; t++) {
        size_t first = m * t / count, end = m * (t + 1) / count;
        bands[t] = (band){.rows = end - first, .n = n, .k = k, .a = a + first * k, .b = b};
        bands[t].c = c + first * n;
        bands[t].has_thread =
            t > 0 && pthread_create(&bands[t].thread, NULL, multiply_band, &bands[t]) == 0;
    }
    /* The caller takes the first band, and any for which the system had no thread. */
    for (size_t t = 0; t < count; t++)
        if (bands[t].has_thread)
            pthread_join(bands[t].thread, NULL);
        else
            multiply_band(&bands[t]);
}

static tb_status prepare(tb_call *call)
{
    call->state = call->machine->scratch((size_t)call->threads * sizeof(band));
    return call->state ? TB_OK : tb_fail(call, TB_ERROR, "no memory for the bands");
}

static tb_status run(tb_call *call)
{
    return for_each_product(call, multiply);
}

static const tb_variant pthreads = {
    .op = "matmul",
    .name = "pthreads",
    .summary = "bands of rows on POSIX threads, made in each call",
    .order = 7,
    .features = TB_THREADED,
    .prepare = prepare,
    .run = run,
};
TB_REGISTER(pthreads)
