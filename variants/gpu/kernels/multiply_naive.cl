/* The definition: one element for each work-item, straight from global memory. */
FUNCTION void multiply(tile *sums, __global const $in *a, __global const $in *b,
                       gpu_product product, place at)
{
    int row = at.top + at.row, column = at.left + at.column;
    if (row >= product.m || column >= product.n)
        return;
    a += product.a.start + row * product.a.row_stride;
    b += product.b.start + column * product.b.row_stride;
    real total = 0;
    for (int p = 0; p < product.k; p++)
        total += widen_$in(a[p * product.a.column_stride]) *
                 widen_$in(b[p * product.b.column_stride]);
    sums->at[0][0] = (lanes)total;
}
