/* One row, added to every row. */
FUNCTION void add_bias(tile *sums, __global const $in *bias, gpu_product product, place at)
{
    UNROLLED (j, STRIPS) {
        strip part = find(product.bias, product, at, 0, j);
        if (part.count > 0) {
            lanes values = widen_chunk_$in(
                gather_$in(bias + part.offset, product.bias.column_stride, part.count));
            UNROLLED (i, ITEM_M)
                sums->at[i][j] = sums->at[i][j] + values;
        }
    }
}
