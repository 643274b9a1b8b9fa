/* A kernel for conv2d.c. The sums of a few pixels and filters stay in registers, so each weight
 * that is loaded serves several pixels, and each pixel several filters. */
#include <stddef.h>
#include <string.h>

#ifdef __AVX512F__
enum { LANES = 16 };
#elif defined(__AVX__)
enum { LANES = 8 };
#else
enum { LANES = 4 };
#endif
enum { PIXELS = 6, VECTORS = 2, FILTERS = VECTORS * LANES };

typedef float vector __attribute__((vector_size(LANES * sizeof(float))));

typedef struct {
    size_t channels, filters, taps;
    size_t image_row; /* floats from one row to the next */
} layout;

/* With the channels last, a row of taps is one run of floats in the image. */
static void convolve_tile(layout of, const float *image, const float *weight, float *out)
{
    vector sums[PIXELS][VECTORS] = {0};
    for (size_t dy = 0; dy < of.taps; dy++, image += of.image_row)
        for (size_t i = 0; i < of.taps * of.channels; i++, weight += of.filters)
            for (size_t v = 0; v < VECTORS; v++) {
                vector weights;
                memcpy(&weights, weight + v * LANES, sizeof weights);
                for (size_t p = 0; p < PIXELS; p++)
                    sums[p][v] += image[p * of.channels + i] * weights;
            }
    for (size_t p = 0; p < PIXELS; p++)
        for (size_t v = 0; v < VECTORS; v++) {
            vector sum = sums[p][v];
            memcpy(out + p * of.filters + v * LANES, &sum, sizeof sum);
        }
}

static void convolve_pixel(layout of, const float *image, const float *weight, float *restrict out)
{
    memset(out, 0, of.filters * sizeof *out);
    for (size_t dy = 0; dy < of.taps; dy++, image += of.image_row)
        for (size_t i = 0; i < of.taps * of.channels; i++, weight += of.filters)
            for (size_t f = 0; f < of.filters; f++)
                out[f] += image[i] * weight[f];
}

/* The last tile along an axis steps back to overlap the one before it. */
static size_t tile_start(size_t at, size_t tile, size_t length)
{
    return at + tile > length ? length - tile : at;
}

void conv2d(size_t height, size_t width, size_t channels, size_t filters, size_t taps,
            const float *image, const float *weight, float *out)
{
    const layout of = {channels, filters, taps, (width + taps - 1) * channels};
    const int has_tiles = width >= PIXELS && filters >= FILTERS;
#pragma omp parallel for
    for (size_t y = 0; y < height; y++) {
        const float *row = image + y * of.image_row;
        float *out_row = out + y * width * filters;
        for (size_t x = 0; !has_tiles && x < width; x++)
            convolve_pixel(of, row + x * channels, weight, out_row + x * filters);
        for (size_t j = 0; has_tiles && j < filters; j += FILTERS)
            for (size_t i = 0; i < width; i += PIXELS) {
                size_t x = tile_start(i, PIXELS, width), f = tile_start(j, FILTERS, filters);
                convolve_tile(of, row + x * channels, weight + f, out_row + x * filters + f);
            }
    }
}
