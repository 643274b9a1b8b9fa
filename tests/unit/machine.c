/* Cores, quotas and the pool, on machines that hwloc and a folder of files make up. */
#include <hwloc.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/file.h"
#include "harness/base/text.h"
#include "harness/machine/limits.h"
#include "harness/machine/pool.h"

#undef fail /* cmocka has its own */
#include <cmocka.h>

static char root[] = "/tmp/tbench-machine-XXXXXX";

static int make_root(void **state)
{
    (void)state;
    return mkdtemp(root) && chdir(root) == 0 ? 0 : -1;
}

static int remove_root(void **state)
{
    (void)state;
    char *command = text_format("rm -r %s", root);
    int status = system(command);
    free(command);
    return status;
}

static topology synthetic(const char *description, double quota)
{
    setenv("HWLOC_SYNTHETIC", description, 1);
    topology machine = topology_read(quota);
    unsetenv("HWLOC_SYNTHETIC");
    return machine;
}

static void siblings_come_after_all_the_cores(void **state)
{
    (void)state;
    topology machine = synthetic("pack:2 l3:16(size=33554432) l2:8(size=1048576) "
                                 "l1d:1(size=49152) core:1 pu:2",
                                 INFINITY);
    assert_int_equal(machine.cores, 256);
    assert_int_equal(machine.l1, 48 << 10);
    assert_int_equal(machine.l3, 32 << 20);
    assert_true(topology_capacity(&machine, 3, 8) == 32 << 20);
    assert_true(topology_capacity(&machine, 3, 9) == 64 << 20);

    cpu_list placed = topology_place(&machine, 300, -1);
    for (int i = 0; i < 300; i++)
        assert_int_equal(placed.cpus[i], i < 256 ? 2 * i : 2 * (i - 256) + 1);
    placed = topology_place(&machine, 4, 22); /* core 11, so cores 8 to 11 */
    assert_true(placed.count == 4 && placed.cpus[0] == 22 && placed.cpus[1] == 16);
    assert_int_equal(topology_place(&machine, 1000, 22).count, 512);
}

static void a_quota_lowers_the_thread_count(void **state)
{
    (void)state;
    assert_int_equal(synthetic("core:64 pu:1", 3.5).cores, 3);
    assert_int_equal(synthetic("core:64 pu:1", 0.2).cores, 1);
    assert_int_equal(synthetic("core:64 pu:1", 100).cores, 64);
}

static void fast_cores_come_first(void **state)
{
    (void)state;
    hwloc_topology_t hybrid;
    hwloc_topology_init(&hybrid);
    hwloc_topology_set_synthetic(hybrid, "core:12 pu:1");
    hwloc_topology_load(hybrid);
    for (int kind = 0; kind < 2; kind++) {
        hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
        hwloc_bitmap_list_sscanf(cpus, kind ? "8-11" : "0-7");
        hwloc_cpukinds_register(hybrid, cpus, kind, 0, NULL, 0);
        hwloc_bitmap_free(cpus);
    }
    assert_int_equal(hwloc_topology_export_xml(hybrid, "hybrid.xml", 0), 0);
    hwloc_topology_destroy(hybrid);

    setenv("HWLOC_XMLFILE", "hybrid.xml", 1);
    topology machine = topology_read(INFINITY);
    unsetenv("HWLOC_XMLFILE");
    assert_true(machine.cores == 12 && machine.fast_cores == 4);
    assert_int_equal(topology_place(&machine, 1, 2).cpus[0], 8);
    assert_int_equal(topology_place(&machine, 1, 10).cpus[0], 10);
    assert_int_equal(topology_place(&machine, 5, 10).cpus[4], 0);
}

static void put(const char *folder, const char *name, const char *text)
{
    failure why;
    char *path = text_format("%s/%s", folder, name);
    assert_true(file_make_folder(folder, &why) && file_replace_text(path, text, &why));
    free(path);
}

static void the_tightest_control_group_counts(void **state)
{
    (void)state;
    put("proc", "meminfo", "MemTotal: 9 kB\nMemAvailable:    4096 kB\n");
    put("proc/self", "cgroup", "0::/jobs/mine\n");
    put("sys/fs/cgroup/jobs/mine", "cpu.max", "max 100000\n");
    assert_true(isinf(limit_of_cores(root)) && limit_of_memory(root) == 4 << 20);
    put("sys/fs/cgroup/jobs", "cpu.max", "250000 100000\n");
    put("sys/fs/cgroup/jobs", "memory.max", "1000000\n");
    assert_true(limit_of_cores(root) == 2.5 && limit_of_memory(root) == 1e6);

    /* Version 1, in a container that sees its own group at the top. */
    put("proc/self", "cgroup", "4:memory:/box\n2:cpu,cpuacct:/box\n");
    put("sys/fs/cgroup/cpu,cpuacct", "cpu.cfs_period_us", "50000\n");
    put("sys/fs/cgroup/cpu,cpuacct", "cpu.cfs_quota_us", "-1\n");
    assert_true(isinf(limit_of_cores(root)));
    put("sys/fs/cgroup/cpu,cpuacct", "cpu.cfs_quota_us", "200000\n");
    assert_true(limit_of_cores(root) == 4);
}

/* Each passes its neighbour's value on, which comes out right only if the barriers hold. */
static void rotate(void *argument, int thread, int threads)
{
    int *values = argument;
    for (int step = 0; step < threads + 1; step++) {
        int taken = values[(thread + 1) % threads];
        pool_barrier();
        values[thread] = taken;
        pool_barrier();
    }
}

static void the_pool_runs_every_thread_also_after_it_has_slept(void **state)
{
    (void)state;
    for (int round = 0; round < 60; round++) {
        int values[] = {0, 1, 2, 3, 4}, threads = 1 + round % 5;
        pool_run(threads, rotate, values);
        for (int i = 0; i < 5; i++)
            assert_int_equal(values[i], i < threads ? (i + 1) % threads : i);
        usleep(round % 3 ? 0 : 3000);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(siblings_come_after_all_the_cores),
        cmocka_unit_test(a_quota_lowers_the_thread_count),
        cmocka_unit_test(fast_cores_come_first),
        cmocka_unit_test(the_tightest_control_group_counts),
        cmocka_unit_test(the_pool_runs_every_thread_also_after_it_has_slept),
    };
    return cmocka_run_group_tests_name("machine", tests, make_root, remove_root);
}
