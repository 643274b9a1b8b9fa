/* Brings factor $side to local memory, a panel of $side_ROWS rows by TILE_K at a time. A panel is
 * fetched into registers and stashed later, so that arithmetic hides the wait between the two.
 *
 * Work-items lie along whichever way the factor does in memory, $side_WIDTH elements to a piece. */
#define $side_PIECES ($side_ROWS * TILE_K / $side_WIDTH)
#define $side_SHARE ((($side_PIECES) + GROUP - 1) / GROUP)
/* The padding spreads a transposing stash over the banks. */
#define $side_PITCH (($side_ROWS + CHUNK - 1) / CHUNK + $side_ALONG_K)

typedef struct {
    lanes at[TILE_K][$side_PITCH];
} panel_$side;

typedef struct {
    __global const $in *next[$side_SHARE];
    chunk_$in held[$side_SHARE];
} reader_$side;

FUNCTION piece piece_$side(int i)
{
    uint index = get_local_id(0) + i * GROUP;
    piece part;
    part.exists = $side_PIECES % GROUP == 0 || index < $side_PIECES;
#if $side_ALONG_K
    /* A longer run along one row would stash into the same few banks. */
    uint run = (TILE_K % 16 == 0 ? 16 : TILE_K) / $side_WIDTH;
    part.row = index / run % $side_ROWS;
    part.depth = (index / (run * $side_ROWS) * run + index % run) * $side_WIDTH;
#else
    part.row = index % ($side_ROWS / $side_WIDTH) * $side_WIDTH;
    part.depth = index / ($side_ROWS / $side_WIDTH);
#endif
    return part;
}

/* Rows beyond the edge read the last ones again. They only reach sums that are never stored. */
FUNCTION void start_$side(reader_$side *reader, __global const $in *factor, gpu_matrix matrix,
                          int first_row, int rows)
{
    UNROLLED (i, $side_SHARE) {
        piece part = piece_$side(i);
        int row = min(first_row + part.row, rows - ($side_ALONG_K ? 1 : $side_WIDTH));
        reader->next[i] =
            factor + matrix.start + row * matrix.row_stride + part.depth * matrix.column_stride;
    }
}

/* Takes the next `depth` columns, and zeros for the rest of the panel. */
FUNCTION void fetch_$side(reader_$side *reader, gpu_matrix matrix, int depth)
{
    UNROLLED (i, $side_SHARE) {
        piece part = piece_$side(i);
        if (!part.exists || (depth < TILE_K && part.depth >= depth))
            reader->held[i] = repeat_$in(0);
        else if ($side_WIDTH > 1)
            reader->held[i] = load_$in(reader->next[i]);
        else
            reader->held[i].at[0] = *reader->next[i];
        reader->next[i] += depth * ($side_ALONG_K && $side_WIDTH > 1 ? 1 : matrix.column_stride);
    }
}

FUNCTION void stash_$side(const reader_$side *reader, __local panel_$side *panel)
{
    UNROLLED (i, $side_SHARE) {
        piece part = piece_$side(i);
        if (part.exists && !$side_ALONG_K && $side_WIDTH > 1)
            panel->at[part.depth][part.row / CHUNK] = widen_chunk_$in(reader->held[i]);
        else if (part.exists)
            UNROLLED (j, $side_WIDTH)
                ((__local real *)panel->at[part.depth + j])[part.row] =
                    widen_$in(reader->held[i].at[j]);
    }
}
