/* A matrix, a row or a scalar: a stride of 0 broadcasts. */
FUNCTION void add_addend(tile *sums, __global const $in *addend, gpu_product product, place at)
{
    add_matrix_$in(sums, addend, product.addend, product, at);
}
