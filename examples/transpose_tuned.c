/* A kernel for transpose.c. It copies a tile's rows to a buffer, and writes whole rows from there.
 * Both arrays are thus touched in long runs, and only the buffer is walked by columns. */
#include <stddef.h>
#include <string.h>

/* The padding keeps a column's elements from competing for one set of the cache. */
enum { TILE = 64, PITCH = TILE + 16 };

static inline void transpose_tile(size_t height, size_t width, const float *x, size_t x_pitch,
                                  float *restrict y, size_t y_pitch)
{
    float buffer[TILE][PITCH];
    for (size_t i = 0; i < height; i++)
        memcpy(buffer[i], x + i * x_pitch, width * sizeof *x);
    for (size_t j = 0; j < width; j++)
        for (size_t i = 0; i < height; i++)
            y[j * y_pitch + i] = buffer[i][j];
}

void transpose(size_t rows, size_t cols, const float *x, float *y)
{
#pragma omp parallel for
    for (size_t j = 0; j < cols; j += TILE)
        for (size_t i = 0; i < rows; i += TILE) {
            size_t height = rows - i < TILE ? rows - i : TILE;
            size_t width = cols - j < TILE ? cols - j : TILE;
            transpose_tile(height, width, x + i * cols + j, cols, y + j * rows + i, rows);
        }
}
