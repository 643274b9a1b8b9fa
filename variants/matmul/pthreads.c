/* Pthreads: what OpenMP's pragma does, by hand. Each thread gets a band of the rows of A and C.
 * The threads are made and joined in every call. That takes tens of microseconds or more, which
 * shows beside `openmp` at small sizes, and is why `fast` keeps a pool. */
#include <pthread.h>

#include "variants/matmul/ladder.h"

typedef struct {
    const tb_call *call;
    size_t rows, n, k;
    const float *a, *b;
    float *c;
    pthread_t thread;
    bool has_thread;
} band;

static void *multiply_band(void *argument)
{
    const band *own = argument;
    reorder_multiply(own->call, own->rows, own->n, own->k, own->a, own->b, own->c);
    return NULL;
}

static void multiply(const tb_call *call, size_t m, size_t n, size_t k, const float *a,
                     const float *b, float *c)
{
    band *bands = call->state;
    size_t count = (size_t)call->threads < m ? (size_t)call->threads : m;
    for (size_t t = 0; t < count; t++) {
        size_t first = m * t / count, end = m * (t + 1) / count;
        bands[t] =
            (band){.call = call, .rows = end - first, .n = n, .k = k, .a = a + first * k, .b = b};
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
    .summary = "rows shared out among POSIX threads, by hand",
    .order = 6,
    .features = TB_THREADED | TB_STEP,
    .prepare = prepare,
    .run = run,
    .step = {"reorder", "512",
             "See what it costs to make threads in every call:\n"
             "tbench matmul --variant openmp,pthreads --size 32,256"},
};
TB_REGISTER(pthreads)
