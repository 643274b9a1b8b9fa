/* The composer goes on from here with the steps, a store and the closing brace. */
KERNEL $name(__global $in *restrict out, __global real *restrict partial,
             __global const $in *restrict a, __global const $in *restrict b,
             __global const $in *restrict bias, __global const $in *restrict addend,
             __global const gpu_shift *restrict batch, gpu_product product)
{
    place at = locate(product);
    if (at.matrix > 0) {
        a += batch[at.matrix].a;
        b += batch[at.matrix].b;
        out += batch[at.matrix].out;
    }
    tile sums;
    clear(&sums);
