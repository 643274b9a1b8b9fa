/* The tiled product for a CPU, where a group's work-items run one after another and its local
 * memory is the cache. There is no wait to hide, so a step copies and then multiplies. */
typedef struct {
    lanes b[TILE_K][TILE_N / CHUNK];
    real a[TILE_M][TILE_K];
} staging;

/* Each work-item copies whole rows. Beyond the factor's edge the panel keeps what it had, which is
 * either not read or reaches only sums that are never stored. */
FUNCTION void copy_panel(__local real *to, int pitch, __global const $in *from, long row_stride,
                         long column_stride, int rows, int columns)
{
    for (int row = get_local_id(0); row < rows; row += GROUP) {
        __global const $in *line = from + row * row_stride;
        int column = 0;
        for (; column_stride == 1 && column + CHUNK <= columns; column += CHUNK)
            UNROLLED (i, CHUNK)
                to[row * pitch + column + i] = widen_$in(line[column + i]);
        for (; column < columns; column++)
            to[row * pitch + column] = widen_$in(line[column * column_stride]);
    }
}

FUNCTION void multiply(tile *sums, __global const $in *a, __global const $in *b,
                       gpu_product product, place at, __local staging *stage)
{
    /* Stray subnormals would be slow to multiply. */
    for (int i = get_local_id(0); i < sizeof(staging) / sizeof(real); i += GROUP)
        ((__local real *)stage)[i] = 0;
    a += product.a.start + at.top * product.a.row_stride;
    b += product.b.start + at.left * product.b.row_stride;
    for (int first = 0; first < product.k; first += TILE_K) {
        int depth = min(product.k - first, TILE_K);
        barrier(CLK_LOCAL_MEM_FENCE);
        copy_panel(stage->a[0], TILE_K, a + first * product.a.column_stride, product.a.row_stride,
                   product.a.column_stride, min(product.m - at.top, TILE_M), depth);
        copy_panel((__local real *)stage->b, TILE_N, b + first * product.b.column_stride,
                   product.b.column_stride, product.b.row_stride, depth,
                   min(product.n - at.left, TILE_N));
        barrier(CLK_LOCAL_MEM_FENCE);

        /* What outlives a barrier is kept in memory, so the loop works on a copy. */
        tile part;
        UNROLLED_STRIPS (i, j)
            part.at[i][j] = sums->at[i][j];
        bool inside = at.top + at.row < product.m && at.left + at.column < product.n;
        for (int p = 0; p < (inside ? depth : 0); p++)
            UNROLLED_STRIPS (i, j)
                part.at[i][j] = part.at[i][j] + (lanes)stage->a[at.row + ROW(i)][p] *
                                                    stage->b[p][at.column / CHUNK + j * ACROSS];
        UNROLLED_STRIPS (i, j)
            sums->at[i][j] = part.at[i][j];
    }
}
