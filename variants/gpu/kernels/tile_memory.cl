/* Between a tile in registers and a matrix of $type. Nothing beyond its edge is touched. */
FUNCTION void add_matrix_$type(tile *sums, __global const $type *from, gpu_matrix matrix,
                               gpu_product product, place at)
{
    if (is_plain(matrix, product, at)) {
        EACH_STRIP (i, j) {
            chunk_$type chunk = load_$type(from + find(matrix, product, at, i, j).offset);
            sums->at[i][j] = sums->at[i][j] + widen_chunk_$type(chunk);
        }
        return;
    }
    EACH_STRIP (i, j) {
        strip part = find(matrix, product, at, i, j);
        if (part.count > 0) {
            chunk_$type chunk = gather_$type(from + part.offset, matrix.column_stride, part.count);
            sums->at[i][j] = sums->at[i][j] + widen_chunk_$type(chunk);
        }
    }
}

FUNCTION void store_matrix_$type(const tile *sums, __global $type *to, gpu_matrix matrix,
                                 gpu_product product, place at)
{
    if (is_plain(matrix, product, at)) {
        EACH_STRIP (i, j)
            store_$type(to + find(matrix, product, at, i, j).offset,
                        narrow_chunk_$type(sums->at[i][j]));
        return;
    }
    EACH_STRIP (i, j) {
        strip part = find(matrix, product, at, i, j);
        scatter_$type(to + part.offset, matrix.column_stride, part.count,
                      narrow_chunk_$type(sums->at[i][j]));
    }
}
