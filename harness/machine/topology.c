/* From hwloc, because libcpuid's counts ignore taskset and glibc's cache sizes can be wrong. */
#include "harness/machine/topology.h"

#include <hwloc.h>
#include <math.h>
#include <stdio.h>

#include "harness/base/memory.h"

static hwloc_topology_t load(void)
{
    hwloc_topology_t machine;
    if (hwloc_topology_init(&machine) != 0 || hwloc_topology_load(machine) != 0)
        return allocated(NULL);
    return machine;
}

static void restrict_to_affinity(hwloc_topology_t machine)
{
    hwloc_bitmap_t allowed = allocated(hwloc_bitmap_alloc());
    if (hwloc_get_cpubind(machine, allowed, HWLOC_CPUBIND_THREAD) == 0)
        hwloc_topology_restrict(machine, allowed, 0);
    hwloc_bitmap_free(allowed);
}

/* hwloc lists the kinds of core from the most frugal to the fastest. */
static int kind_of(hwloc_topology_t machine, hwloc_obj_t cpu)
{
    int kind = hwloc_cpukinds_get_by_cpuset(machine, cpu->cpuset, 0);
    return kind < 0 ? 0 : kind;
}

static void add_cpus(hwloc_topology_t machine, unsigned sibling, int kind, cpu_list *list)
{
    hwloc_obj_t cpu = NULL;
    while ((cpu = hwloc_get_next_obj_by_type(machine, HWLOC_OBJ_PU, cpu))) {
        unsigned rank = cpu->parent->type == HWLOC_OBJ_CORE ? cpu->sibling_rank : 0;
        if (rank == sibling && kind_of(machine, cpu) == kind && list->count < MAX_THREADS)
            list->cpus[list->count++] = (short)cpu->os_index;
    }
}

static void order_cpus(hwloc_topology_t machine, topology *self)
{
    enum { MOST_SIBLINGS = 8 };
    int kinds = hwloc_cpukinds_get_nr(machine, 0);
    for (unsigned sibling = 0; sibling < MOST_SIBLINGS; sibling++) {
        for (int kind = kinds > 0 ? kinds - 1 : 0; kind >= 0; kind--) {
            add_cpus(machine, sibling, kind, &self->allowed);
            if (self->fast_cores == 0)
                self->fast_cores = self->allowed.count;
        }
        if (sibling == 0)
            self->cores = self->allowed.count;
    }
}

static void read_caches(hwloc_topology_t machine, topology *self)
{
    hwloc_obj_t cpu = hwloc_get_pu_obj_by_os_index(machine, (unsigned)self->allowed.cpus[0]);
    size_t *sizes[] = {&self->l1, &self->l2, &self->l3};
    self->l1 = 32 << 10; /* defaults, for a system that reports no caches */
    self->l2 = 256 << 10;
    self->cores_per_l3 = 1;
    for (hwloc_obj_t part = cpu; part; part = part->parent) {
        const char *model = hwloc_obj_get_info_by_name(part, "CPUModel");
        if (model)
            snprintf(self->model, sizeof self->model, "%s", model);
        if (!hwloc_obj_type_is_dcache(part->type) || part->attr->cache.depth > 3 ||
            part->attr->cache.size == 0)
            continue;
        *sizes[part->attr->cache.depth - 1] = part->attr->cache.size;
        int cores = hwloc_get_nbobjs_inside_cpuset_by_type(machine, part->cpuset, HWLOC_OBJ_CORE);
        self->cores_per_l3 = cores > 0 ? cores : 1;
    }
    if (self->l3 == 0)
        self->l3 = self->l2;
}

topology topology_read(double quota)
{
    hwloc_topology_t machine = load();
    topology self = {
        .machine_cores = hwloc_get_nbobjs_by_type(machine, HWLOC_OBJ_CORE),
        .memory = (double)hwloc_get_root_obj(machine)->total_memory,
    };
    restrict_to_affinity(machine);
    order_cpus(machine, &self);
    read_caches(machine, &self);
    self.nodes = hwloc_get_nbobjs_by_type(machine, HWLOC_OBJ_NUMANODE);
    hwloc_topology_destroy(machine);

    /* Rounded down, since one thread too many gets the whole group throttled. */
    if (quota < self.cores)
        self.cores = quota < 1 ? 1 : (int)quota;
    return self;
}

cpu_list topology_place(const topology *self, int threads, int near)
{
    cpu_list placed = {.count = threads < self->allowed.count ? threads : self->allowed.count};
    int first = 0, lead = 0;
    for (int i = 0; i < self->fast_cores; i++) {
        int block = i - i % threads;
        if (self->allowed.cpus[i] == near && block + threads <= self->fast_cores) {
            first = block;
            lead = i - block;
        }
    }
    for (int i = 0; i < placed.count; i++)
        placed.cpus[i] = self->allowed.cpus[first + (lead + i) % placed.count];
    return placed;
}

int topology_spread(const topology *self, const cpu_list *cpus, void *start, size_t bytes)
{
    static hwloc_topology_t machine; /* kept, since it is slow to load */
    if (self->nodes < 2 || cpus->count < 2)
        return 1;
    machine = machine ? machine : load();
    hwloc_bitmap_t used = allocated(hwloc_bitmap_alloc()), nodes = allocated(hwloc_bitmap_alloc());
    for (int i = 0; i < cpus->count; i++)
        hwloc_bitmap_set(used, (unsigned)cpus->cpus[i]);
    hwloc_cpuset_to_nodeset(machine, used, nodes);
    int count = hwloc_bitmap_weight(nodes);
    if (count > 1 && hwloc_set_area_membind(machine, start, bytes, nodes, HWLOC_MEMBIND_INTERLEAVE,
                                            HWLOC_MEMBIND_BYNODESET) != 0)
        count = 1;
    hwloc_bitmap_free(nodes);
    hwloc_bitmap_free(used);
    return count > 1 ? count : 1;
}

double topology_capacity(const topology *self, int level, int threads)
{
    double cores = fmin(threads, self->cores);
    if (level == 3)
        return (double)self->l3 * ceil(cores / self->cores_per_l3);
    return cores * (double)(level == 1 ? self->l1 : self->l2);
}
