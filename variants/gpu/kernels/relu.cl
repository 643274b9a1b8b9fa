/* Unlike fmax, this lets a NaN through. */
FUNCTION void relu(tile *sums)
{
    EACH_STRIP (i, j)
        UNROLLED (lane, CHUNK)
            if (LANE(sums->at[i][j], lane) < 0)
                LANE(sums->at[i][j], lane) = 0;
}
