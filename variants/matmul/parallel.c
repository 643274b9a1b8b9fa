/* Parallel: give each thread a band of the columns of C.
 * Bands of rows would do, but then every thread would pack all of B. This way each packs only its
 * own part, into its own cache, and the threads share nothing but A. */
#include "variants/matmul/ladder.h"

static void multiply(const tb_call *call, size_t m, size_t n, size_t k, const float *a,
                     const float *b, float *c)
{
    band_step *multiply_band = SIMD_CHOOSE(packed_multiply_band, call->machine->isa);
    size_t band = round_up(divide_up(n, (size_t)call->threads), STRIP_UNIT);
#pragma omp parallel for schedule(static) num_threads(call->threads)
    for (size_t first = 0; first < n; first += band)
        multiply_band(first, smaller(first + band, n), m, n, k, a, b, c);
}

static tb_status run(tb_call *call)
{
    return for_each_product(call, multiply);
}

static const tb_variant parallel = {
    .op = "matmul",
    .name = "parallel",
    .summary = "columns shared out among threads",
    .order = 11,
    .features = TB_THREADED | TB_STEP,
    .prepare = simd_name_isa,
    .run = run,
    .step = {"packed", "1024",
             "A narrow C has too few bands to share:\n"
             "tbench matmul --variant parallel --size 4096x64x512,512 --threads 1,max"},
};
TB_REGISTER(parallel)
