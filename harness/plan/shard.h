/* This process's place in a fleet that mpirun or srun has started. */
#ifndef HARNESS_PLAN_SHARD_H
#define HARNESS_PLAN_SHARD_H

#include <stddef.h>

#include "harness/base/failure.h"

/* Reads the rank from the environment of Open MPI, PMI or Slurm. False if there is none. */
bool shard_from_launcher(size_t *rank, size_t *ranks);

/* Whether --shard is "auto" in a Slurm batch script without srun, where only rank 0 runs. */
bool shard_is_stranded(const char *text);

/* "I/N" or "auto"; NULL is shard 0 of 1. */
bool shard_parse(const char *text, size_t *shard, size_t *shards, failure *why);

#endif
