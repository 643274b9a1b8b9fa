/* An op of your own. It does no arithmetic, so a kernel has to give the very same values.
 *
 *     tbench examples/transpose.c --kernel examples/transpose_tuned.c --size 64..2048
 */
#include <stddef.h>

#pragma tbench size = 1024x1024

void transpose(size_t rows, size_t cols, const float x[rows][cols], float y[cols][rows])
{
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < cols; j++)
            y[j][i] = x[i][j];
}
