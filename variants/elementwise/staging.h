/* Which operands go through buffers, so that a kernel sees plain runs, and long ones. */
#ifndef VARIANTS_ELEMENTWISE_STAGING_H
#define VARIANTS_ELEMENTWISE_STAGING_H

#include "variants/elementwise/plan.h"

/* `has_lines` says that no operand is transposed. */
void staging_choose(rows_plan *plan, rows_job job, bool has_lines, const tb_machine *machine);
size_t staging_count(const rows_plan *plan);

/* Of each operand, in a tile of lines. */
static inline size_t staging_tile_bytes(const tb_machine *machine)
{
    return machine->l1 / 4;
}

/* Needs the tile's extent. Returns false when out of memory. */
bool staging_allocate(rows_plan *plan, const tb_machine *machine);

#endif
