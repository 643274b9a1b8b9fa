/* The fields of a report's records, under their names in JSON and CSV. */
#include "harness/report/report.h"

const field tbench_fields[] = {
    {"version", FIELD_TEXT, offsetof(report, tbench.version)},
    {"commit", FIELD_TEXT, offsetof(report, tbench.commit)},
    {"compiler", FIELD_TEXT, offsetof(report, tbench.compiler)},
    {"cflags", FIELD_TEXT, offsetof(report, tbench.cflags)},
    {0},
};

const field run_fields[] = {
    {"started", FIELD_TEXT, offsetof(report, run.started)},
    {"seed", FIELD_TEXT, offsetof(report, run.seed)},
    {"label", FIELD_TEXT, offsetof(report, run.label)},
    {"mode", FIELD_TEXT, offsetof(report, run.mode)},
    {"shard", FIELD_TEXT, offsetof(report, run.shard)},
    {"complete", FIELD_FLAG, offsetof(report, run.complete)},
    {0},
};

const field machine_fields[] = {
    {"host", FIELD_TEXT, offsetof(report, machine.host)},
    {"cpu", FIELD_TEXT, offsetof(report, machine.cpu)},
    {"arch", FIELD_TEXT, offsetof(report, machine.arch)},
    {"isa", FIELD_TEXT, offsetof(report, machine.isa)},
    {"os", FIELD_TEXT, offsetof(report, machine.os)},
    {"cores", FIELD_WHOLE, offsetof(report, machine.cores)},
    {"memory", FIELD_NUMBER, offsetof(report, machine.memory)},
    {0},
};

const field cache_fields[] = {
    {"l1", FIELD_NUMBER, offsetof(report, machine.l1)},
    {"l2", FIELD_NUMBER, offsetof(report, machine.l2)},
    {"l3", FIELD_NUMBER, offsetof(report, machine.l3)},
    {0},
};

const field ceiling_fields[] = {
    {"threads", FIELD_WHOLE, offsetof(report_ceiling, threads)},
    {"gflops", FIELD_NUMBER, offsetof(report_ceiling, gflops)},
    {"l1_gbps", FIELD_NUMBER, offsetof(report_ceiling, l1_gbps)},
    {"l2_gbps", FIELD_NUMBER, offsetof(report_ceiling, l2_gbps)},
    {"l3_gbps", FIELD_NUMBER, offsetof(report_ceiling, l3_gbps)},
    {"dram_gbps", FIELD_NUMBER, offsetof(report_ceiling, dram_gbps)},
    {"dram_read_gbps", FIELD_NUMBER, offsetof(report_ceiling, dram_read_gbps)},
    {"int8_gops", FIELD_NUMBER, offsetof(report_ceiling, int8_gops)},
    {0},
};

const field device_fields[] = {
    {"api", FIELD_TEXT, offsetof(report_device, api)},
    {"index", FIELD_WHOLE, offsetof(report_device, index)},
    {"name", FIELD_TEXT, offsetof(report_device, name)},
    {"driver", FIELD_TEXT, offsetof(report_device, driver)},
    {"gpu", FIELD_FLAG, offsetof(report_device, gpu)},
    {"memory", FIELD_NUMBER, offsetof(report_device, memory)},
    {"gflops", FIELD_NUMBER, offsetof(report_device, gflops)},
    {"gflops_f64", FIELD_NUMBER, offsetof(report_device, gflops_f64)},
    {"gbps", FIELD_NUMBER, offsetof(report_device, gbps)},
    {"cache", FIELD_NUMBER, offsetof(report_device, cache)},
    {"cache_gbps", FIELD_NUMBER, offsetof(report_device, cache_gbps)},
    {0},
};

const field result_fields[] = {
    {"op", FIELD_TEXT, offsetof(result, op)},
    {"problem", FIELD_TEXT, offsetof(result, problem)},
    {"name", FIELD_TEXT, offsetof(result, name)},
    {"size", FIELD_TEXT, offsetof(result, size)},
    {"dtype", FIELD_TEXT, offsetof(result, dtype)},
    {"m", FIELD_NUMBER, offsetof(result, m)},
    {"n", FIELD_NUMBER, offsetof(result, n)},
    {"k", FIELD_NUMBER, offsetof(result, k)},
    {"elements", FIELD_NUMBER, offsetof(result, elements)},
    {"variant", FIELD_TEXT, offsetof(result, variant)},
    {"params", FIELD_TEXT, offsetof(result, params)},
    {"threads", FIELD_WHOLE, offsetof(result, threads)},
    {"impl", FIELD_TEXT, offsetof(result, impl)},
    {"device", FIELD_TEXT, offsetof(result, device)},
    {"cache", FIELD_TEXT, offsetof(result, cache)},
    {"status", FIELD_STATUS, offsetof(result, status)},
    {"reason", FIELD_TEXT, offsetof(result, reason)},
    {"reproduce", FIELD_TEXT, offsetof(result, reproduce)},
    {"max_error", FIELD_NUMBER, offsetof(result, max_error)},
    {"flops", FIELD_NUMBER, offsetof(result, flops)},
    {"bytes", FIELD_NUMBER, offsetof(result, bytes)},
    {"seconds", FIELD_NUMBER, offsetof(result, seconds.value)},
    {"seconds_low", FIELD_NUMBER, offsetof(result, seconds.low)},
    {"seconds_high", FIELD_NUMBER, offsetof(result, seconds.high)},
    {"gflops", FIELD_NUMBER, offsetof(result, gflops)},
    {"gbps", FIELD_NUMBER, offsetof(result, gbps)},
    {"efficiency", FIELD_NUMBER, offsetof(result, efficiency)},
    {"bound", FIELD_TEXT, offsetof(result, bound)},
    {"baseline", FIELD_TEXT, offsetof(result, baseline)},
    {"speedup", FIELD_NUMBER, offsetof(result, speedup.value)},
    {"speedup_low", FIELD_NUMBER, offsetof(result, speedup.low)},
    {"speedup_high", FIELD_NUMBER, offsetof(result, speedup.high)},
    {"setup_seconds", FIELD_NUMBER, offsetof(result, setup_seconds)},
    {"transfer_seconds", FIELD_NUMBER, offsetof(result, transfer_seconds)},
    {"cpu_seconds", FIELD_NUMBER, offsetof(result, cpu_seconds)},
    {"page_faults", FIELD_NUMBER, offsetof(result, page_faults)},
    {"cycles", FIELD_NUMBER, offsetof(result, cycles)},
    {"instructions", FIELD_NUMBER, offsetof(result, instructions)},
    {"cache_misses", FIELD_NUMBER, offsetof(result, cache_misses)},
    {"probe_gflops", FIELD_NUMBER, offsetof(result, probe_gflops.value)},
    {"probe_gflops_low", FIELD_NUMBER, offsetof(result, probe_gflops.low)},
    {"probe_gflops_high", FIELD_NUMBER, offsetof(result, probe_gflops.high)},
    {"preempted", FIELD_NUMBER, offsetof(result, preempted)},
    {0},
};

const field later_result_fields[] = {
    {"declined", FIELD_NUMBER, offsetof(result, declined)},
    {"definition", FIELD_TEXT, offsetof(result, definition)},
    {"definition_digest", FIELD_TEXT, offsetof(result, definition_digest)},
    {"stopped_by", FIELD_TEXT, offsetof(result, stopped_by)},
    {"gate", FIELD_TEXT, offsetof(result, gate)},
    {"gflops_low", FIELD_NUMBER, offsetof(result, gflops_low)},
    {"gflops_high", FIELD_NUMBER, offsetof(result, gflops_high)},
    {"builds_on", FIELD_TEXT, offsetof(result, builds_on)},
    {"gain", FIELD_NUMBER, offsetof(result, gain.value)},
    {"gain_low", FIELD_NUMBER, offsetof(result, gain.low)},
    {"gain_high", FIELD_NUMBER, offsetof(result, gain.high)},
    {"scaling", FIELD_NUMBER, offsetof(result, scaling.value)},
    {"scaling_low", FIELD_NUMBER, offsetof(result, scaling.low)},
    {"scaling_high", FIELD_NUMBER, offsetof(result, scaling.high)},
    {"rank", FIELD_NUMBER, offsetof(result, rank)},
    {"source", FIELD_TEXT, offsetof(result, source)},
    {"library", FIELD_FLAG, offsetof(result, library)},
    {"isa_cap", FIELD_TEXT, offsetof(result, isa_cap)},
    {"asked_seconds", FIELD_NUMBER, offsetof(result, asked_seconds)},
    {"memory_nodes", FIELD_NUMBER, offsetof(result, memory_nodes)},
    {"probe_gbps", FIELD_NUMBER, offsetof(result, probe_gbps.value)},
    {"probe_gbps_low", FIELD_NUMBER, offsetof(result, probe_gbps.low)},
    {"probe_gbps_high", FIELD_NUMBER, offsetof(result, probe_gbps.high)},
    {"model", FIELD_TEXT, offsetof(result, model)},
    {"model_uses", FIELD_NUMBER, offsetof(result, model_uses)},
    {"model_share", FIELD_NUMBER, offsetof(result, model_share)},
    {0},
};

const field later_run_fields[] = {
    {"source_commit", FIELD_TEXT, offsetof(report, run.source_commit)},
    {0},
};

const field later_machine_fields[] = {
    {"microarchitecture", FIELD_TEXT, offsetof(report, machine.microarchitecture)},
    {"cache_misses_of", FIELD_TEXT, offsetof(report, machine.cache_misses_of)},
    {0},
};

const field caveat_fields[] = {
    {"kind", FIELD_TEXT, offsetof(report_caveat, kind)},
    {"declared", FIELD_FLAG, offsetof(report_caveat, declared)},
    {"detail", FIELD_TEXT, offsetof(report_caveat, detail)},
    {"reproduce", FIELD_TEXT, offsetof(report_caveat, reproduce)},
    {0},
};

const field gate_fields[] = {
    {"verdict", FIELD_TEXT, offsetof(report, gate.verdict)},
    {"limit", FIELD_NUMBER, offsetof(report, gate.limit)},
    {0},
};

const field tuning_fields[] = {
    {"op", FIELD_TEXT, offsetof(report_tuning, op)},
    {"problem", FIELD_TEXT, offsetof(report_tuning, problem)},
    {"variant", FIELD_TEXT, offsetof(report_tuning, variant)},
    {"threads", FIELD_WHOLE, offsetof(report_tuning, threads)},
    {"outcome", FIELD_TEXT, offsetof(report_tuning, outcome)},
    {"params", FIELD_TEXT, offsetof(report_tuning, params)},
    {"speedup", FIELD_NUMBER, offsetof(report_tuning, speedup.value)},
    {"speedup_low", FIELD_NUMBER, offsetof(report_tuning, speedup.low)},
    {"speedup_high", FIELD_NUMBER, offsetof(report_tuning, speedup.high)},
    {"tried", FIELD_NUMBER, offsetof(report_tuning, tried)},
    {"failed", FIELD_NUMBER, offsetof(report_tuning, failed)},
    {"space", FIELD_NUMBER, offsetof(report_tuning, space)},
    {"first_failure", FIELD_TEXT, offsetof(report_tuning, first_failure)},
    {0},
};

const field point_fields[] = {
    {"params", FIELD_TEXT, offsetof(report_point, params)},
    {"speedup", FIELD_NUMBER, offsetof(report_point, speedup)},
    {0},
};
