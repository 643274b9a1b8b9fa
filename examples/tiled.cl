/* An OpenCL kernel with the short form's parameters. It needs no host code:
 *
 *     tbench matmul --kernel examples/tiled.cl -D TILE=4..16
 */
#ifndef TILE
#define TILE 16
#endif

#pragma tbench grid="(n + TILE - 1) / TILE, (m + TILE - 1) / TILE" block=TILE,TILE

__kernel void matmul(int m, int n, int k, __global const float *a, __global const float *b,
                     __global float *c)
{
    __local float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int p = 0; p < k; p += TILE) {
        a_tile[y][x] = row < m && p + x < k ? a[row * k + p + x] : 0;
        b_tile[y][x] = column < n && p + y < k ? b[(p + y) * n + column] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < TILE; i++)
            sum += a_tile[y][i] * b_tile[i][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < m && column < n)
        c[row * n + column] = sum;
}
