#include "harness/worker/inputs.h"

#include <math.h>

#include "harness/machine/clock.h"
#include "harness/worker/calls.h"

/* Cold copies are visited this many apart, so that no prefetcher runs ahead into the next. */
enum { COPY_STEP = 104729 };

/* With several copies, an extra one is packed last and then overwritten. This catches a variant
 * that keeps the address from `pack`, and so would read one cached copy throughout. */
static size_t with_decoy(size_t copies)
{
    return copies + (copies > 1);
}

/* The inputs that are not constant are disguised during `pack`. Otherwise a variant that has kept
 * their addresses could compute its result here, off the clock. */
bool inputs_pack(worker *self, size_t copies)
{
    if (!self->packed.start)
        return true;
    size_t in_use = self->copy;
    operands_veil_variables(&self->operands);
    double start = clock_now();
    bool ok = call_pack(self, with_decoy(copies));
    self->answer.packing_seconds = (clock_now() - start) / (double)with_decoy(copies);
    self->answer.packed_bytes = fmin((double)self->call.packed_bytes, (double)self->packed_bytes);
    if (with_decoy(copies) > copies)
        memset(self->packed.start + copies * self->packed_stride, 0xff, self->packed_bytes);
    operands_veil_variables(&self->operands);
    worker_use_copy(self, in_use);
    return ok;
}

bool inputs_write(worker *self, size_t copies, const dataset *data)
{
    failure why;
    operands written = self->operands;
    written.copies = copies;
    worker_announce_chores(self);
    if (!operands_write(&written, data, &self->files, &why))
        return worker_fail(self, STATUS_ERROR, &why);
    if (!inputs_pack(self, copies))
        return false;
    operands_seal(&written);
    return true;
}

static bool place_packed(worker *self, placement where, size_t copies, failure *why)
{
    if (self->packed_bytes == 0)
        return true;
    self->packed_stride = round_up(self->packed_bytes, self->packed_bytes < 4096 ? 64 : 4096);
    if (self->packed_bytes < SIZE_MAX / 4 / copies)
        self->packed = pages_map(with_decoy(copies) * self->packed_stride, where == FOR_TIMING);
    return self->packed.start || fail(why, "the system has no memory for the packed weights");
}

/* Spreads the pages over the NUMA nodes. Otherwise all would lie near the thread that fills
 * them. */
static int spread(const worker *self, const pages *memory)
{
    return topology_spread(&self->config.machine, &self->config.cpus, memory->start, memory->size);
}

bool inputs_lay_out(worker *self, placement where, size_t copies, const dataset *data)
{
    failure why;
    worker_announce_chores(self);
    worker_free_operands(self);
    if (!operands_place(&self->operands, &self->problem, where, copies,
                        self->conditions.leeway.alignment, &why) ||
        !place_packed(self, where, copies, &why))
        return worker_blame_machine(self, &why);
    if (where == FOR_TIMING)
        self->answer.memory_nodes = spread(self, self->operands.mappings);
    if (where == FOR_TIMING && self->packed.start)
        spread(self, &self->packed);
    operands_poison(&self->operands);
    self->copy_step = COPY_STEP % copies ? COPY_STEP % copies : 1;
    self->rotates = false;
    worker_use_copy(self, 0);
    return inputs_write(self, copies, data);
}
