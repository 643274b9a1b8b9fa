/* Independent chains of multiply-adds, enough to cover their latency. */
KERNEL multiply_add(__global lanes *out, gpu_probe probe)
{
    lanes chains[CHAINS], factor = (lanes)(real)probe.factor;
    UNROLLED (i, CHAINS)
        UNROLLED (lane, CHUNK)
            LANE(chains[i], lane) = (real)(get_local_id(0) + i * CHUNK + lane);
#pragma unroll 1
    for (uint turn = 0; turn < probe.turns; turn++)
        UNROLLED (repeat, REPEATS)
            UNROLLED (i, CHAINS)
                chains[i] = chains[i] * factor + (lanes)(real)1;
    UNROLLED (i, CHAINS - 1)
        chains[CHAINS - 1] = chains[CHAINS - 1] + chains[i];
    out[get_group_id(0) * GROUP + get_local_id(0)] = chains[CHAINS - 1];
}

/* Goes over one set again and again, so that even a set that fits a cache outlasts its launch. */
KERNEL copy(__global bytes$bytes *restrict to, __global const bytes$bytes *restrict from,
            gpu_probe probe)
{
    size_t index = (size_t)((uint)get_group_id(0) % probe.groups) * GROUP + get_local_id(0);
    to[index] = from[index];
}

/* Memory that was never written may all be one page of zeros, and zeros can move faster. */
KERNEL fill(__global lanes *to, gpu_probe probe)
{
    size_t index = (size_t)get_group_id(0) * GROUP + get_local_id(0);
    UNROLLED (lane, CHUNK)
        ((__global real *)to)[index * CHUNK + lane] = (uint)(index * CHUNK + lane) * 2654435761U;
}
