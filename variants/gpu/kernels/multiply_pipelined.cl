/* The tiled product. Local memory holds two pairs of panels: one is multiplied while the other is
 * filled, which takes one barrier a step. With SLICES > 1, that many work-items share each part of
 * the tile and split the depth, which keeps a device busy on a small output. */
#define DEPTHS (TILE_K / SLICES)

typedef union {
    struct {
        panel_A a[2];
        panel_B b[2];
    } panels;
#if SLICES > 1
    lanes slices[ITEM_M][STRIPS][GROUP];
#endif
} staging;

/* What a work-item needs of the factors at one depth. */
typedef struct {
    real a[ITEM_M];
    lanes b[STRIPS];
} fragment;

FUNCTION fragment read_fragment(__local const staging *stage, int pair, int turn, place at)
{
    int depth = turn * SLICES + at.slice;
    fragment read;
    UNROLLED (i, ITEM_M)
        read.a[i] = ((__local const real *)stage->panels.a[pair].at[depth])[at.row + ROW(i)];
    UNROLLED (j, STRIPS)
        read.b[j] = stage->panels.b[pair].at[depth][at.column / CHUNK + j * ACROSS];
    return read;
}

FUNCTION void add_outer_product(tile *sums, fragment factors)
{
    EACH_STRIP (i, j)
        sums->at[i][j] = sums->at[i][j] + (lanes)factors.a[i] * factors.b[j];
}

FUNCTION void join_slices(tile *sums, __local staging *stage, place at)
{
#if SLICES > 1
    int item = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_STRIP (i, j)
        stage->slices[i][j][item] = sums->at[i][j];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int other = 1; other < SLICES && at.slice == 0; other++)
        EACH_STRIP (i, j)
            sums->at[i][j] = sums->at[i][j] + stage->slices[i][j][item + other * DOWN * ACROSS];
#endif
}

FUNCTION void multiply(tile *sums, __global const $in *a, __global const $in *b,
                       gpu_product product, place at, __local staging *stage)
{
    reader_A from_a;
    reader_B from_b;
    start_A(&from_a, a, product.a, at.top, product.m);
    start_B(&from_b, b, product.b, at.left, product.n);

    /* The short panel goes first, so that the loop has no edge to test for. */
    int whole_panels = (product.k - 1) / TILE_K, pair = 0;
    fetch_A(&from_a, product.a, product.k - whole_panels * TILE_K);
    fetch_B(&from_b, product.b, product.k - whole_panels * TILE_K);
    stash_A(&from_a, &stage->panels.a[pair]);
    stash_B(&from_b, &stage->panels.b[pair]);
    if (whole_panels > 0) {
        fetch_A(&from_a, product.a, TILE_K);
        fetch_B(&from_b, product.b, TILE_K);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    fragment now = read_fragment(stage, pair, 0, at);
#pragma unroll 1
    for (int left = whole_panels; left >= 0; left--) {
        UNROLLED (turn, DEPTHS - 1) {
            fragment next = read_fragment(stage, pair, turn + 1, at);
            add_outer_product(sums, now);
            now = next;
        }
        pair ^= 1;
        stash_A(&from_a, &stage->panels.a[pair]);
        stash_B(&from_b, &stage->panels.b[pair]);
        /* At the top of the loop, a compiler would sink these down to the stash that uses them. */
        if (left > 1) {
            fetch_A(&from_a, product.a, TILE_K);
            fetch_B(&from_b, product.b, TILE_K);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        /* The last product of a step is kept back, to cover the first read of the next. */
        fragment next = read_fragment(stage, pair, 0, at);
        add_outer_product(sums, now);
        now = next;
    }
    join_slices(sums, stage, at);
}
