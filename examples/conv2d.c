/* An op of your own: a 2-D convolution with no padding, and with the channels last.
 *
 *     tbench examples/conv2d.c --kernel examples/conv2d_tuned.c
 */
#include <stddef.h>

#pragma tbench size = 56x56x64x64x3
#pragma tbench flops = "2 * height * width * filters * channels * taps * taps"

void conv2d(size_t height, size_t width, size_t channels, size_t filters, size_t taps,
            const float image[height + taps - 1][width + taps - 1][channels],
            const float weight[taps][taps][channels][filters], float out[height][width][filters])
{
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            for (size_t f = 0; f < filters; f++) {
                float sum = 0;
                for (size_t dy = 0; dy < taps; dy++)
                    for (size_t dx = 0; dx < taps; dx++)
                        for (size_t c = 0; c < channels; c++)
                            sum += image[y + dy][x + dx][c] * weight[dy][dx][c][f];
                out[y][x][f] = sum;
            }
}
