/* An op of your own: two steps of heat diffusion on a grid. Each step drops the outermost points.
 *
 *     tbench examples/stencil.c --kernel examples/stencil_tuned.c --set rate=0.1,0.25
 */
#include <stddef.h>

#pragma tbench size = 1024x1024
#pragma tbench set.rate = 0.2
#pragma tbench flops = "14 * rows * cols"

static float diffuse(float rate, float centre, float up, float down, float left, float right)
{
    return centre + rate * (up + down + left + right - 4 * centre);
}

static float first_step(size_t pitch, float rate, const float grid[][pitch], size_t i, size_t j)
{
    return diffuse(rate, grid[i][j], grid[i - 1][j], grid[i + 1][j], grid[i][j - 1],
                   grid[i][j + 1]);
}

void stencil(size_t rows, size_t cols, float rate, const float before[rows + 4][cols + 4],
             float after[rows][cols])
{
    size_t pitch = cols + 4;
    for (size_t i = 2; i < rows + 2; i++)
        for (size_t j = 2; j < cols + 2; j++)
            after[i - 2][j - 2] = diffuse(rate, first_step(pitch, rate, before, i, j),
                                          first_step(pitch, rate, before, i - 1, j),
                                          first_step(pitch, rate, before, i + 1, j),
                                          first_step(pitch, rate, before, i, j - 1),
                                          first_step(pitch, rate, before, i, j + 1));
}
