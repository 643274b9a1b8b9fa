/* A group has one row of W and up to TOKENS rows of X. Its work-items take runs of weights in turn,
 * so that neighbours read neighbouring bytes, and add up their sums in local memory. */
KERNEL qmatmul(__global float *y, __global const float *restrict x, __global const uchar *restrict w,
               gpu_product product)
{
    SHARED float totals[TOKENS][GROUP];
    int item = get_local_id(0);
    int column = get_group_id(0) / product.tiles, top = get_group_id(0) % product.tiles * TOKENS;
    x += product.a.start + top * product.a.row_stride;
    w += product.b.start + column * product.b.row_stride;

    float sums[TOKENS] = {0}, weights[RUN];
    for (int first = item * RUN; first < product.k; first += GROUP * RUN) {
        decode_$format(w, first, weights);
        UNROLLED(row, TOKENS)
            if (top + row < product.m)
                UNROLLED(i, RUN)
                    sums[row] += weights[i] *
                                 x[row * product.a.row_stride + (first + i) * product.a.column_stride];
    }
    UNROLLED(row, TOKENS)
        totals[row][item] = sums[row];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item >= TOKENS || top + item >= product.m)
        return;
    float total = 0;
    for (int other = 0; other < GROUP; other++)
        total += totals[item][other];
    y[product.out.start + (top + item) * product.out.row_stride + column * product.out.column_stride] =
        total;
}
