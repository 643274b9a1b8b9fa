#include "harness/plan/shard.h"

#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/base/text.h"

static bool read_pair(const char *index, const char *count, size_t *shard, size_t *shards)
{
    uint64_t i, n;
    failure ignored;
    if (!index || !count || !text_to_whole(count, 1, UINT32_MAX, &n, &ignored) ||
        !text_to_whole(index, 0, n - 1, &i, &ignored))
        return false;
    *shard = i;
    *shards = n;
    return true;
}

/* Slurm gives a batch script rank 0 of all its tasks, although the script runs just once. Only srun
 * starts a step. */
static bool is_batch_script(void)
{
    return !getenv("SLURM_STEP_ID") && !getenv("SLURM_STEPID");
}

bool shard_is_stranded(const char *text)
{
    size_t rank, ranks;
    return text && text_equal(text, "auto") && !getenv("OMPI_COMM_WORLD_RANK") &&
           !getenv("PMI_RANK") && is_batch_script() && shard_from_launcher(&rank, &ranks) &&
           rank == 0 && ranks > 1;
}

bool shard_from_launcher(size_t *rank, size_t *ranks)
{
    /* Slurm comes last, because its variables are also set around an mpirun inside a job. */
    static const char *const variables[][2] = {
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
        {"PMI_RANK", "PMI_SIZE"},
        {"SLURM_PROCID", "SLURM_NTASKS"},
    };
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        if (read_pair(getenv(variables[i][0]), getenv(variables[i][1]), rank, ranks))
            return true;
    return false;
}

bool shard_parse(const char *text, size_t *shard, size_t *shards, failure *why)
{
    if (text && text_equal(text, "auto"))
        return shard_from_launcher(shard, shards) ||
               fail(why, "--shard auto: there is no rank from Open MPI, PMI or Slurm; "
                         "start tbench with mpirun or srun, or give I/N");
    text_list parts = text_split(text ? text : "0/1", "/");
    bool ok = parts.count == 2 && read_pair(parts.items[0], parts.items[1], shard, shards);
    text_list_free(&parts);
    return ok || fail(why, "--shard: '%.80s' is not I/N, with I from 0 to N - 1, or auto", text);
}
