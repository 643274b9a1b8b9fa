# What a timed run reports. How precise it is, `make noise` measures.
load common

@test "a result is verified, timed and rated" {
    run -0 --separate-stderr tbench matmul --variant UNROLLED,fast --size 48 --threads 1,2 \
        --time 0.02 --label 'a "b"' --json
    holds '.schema == 1 and .run.complete and .run.label == "a \"b\"" and .run.seed == "1"'
    holds '[.results[] | [.variant, .threads, .baseline]]
           == [["unroll", 1, "unroll"], ["fast", 1, "unroll"], ["fast", 2, "unroll"]]'
    holds '.results | all(.problem == "matmul 48x48x48 dtype=f32" and .flops == 221184
           and .bytes == 27648 and .elements == 2304 and .max_error <= 1 and .cpu_seconds > 0
           and .seconds_low <= .seconds and .seconds <= .seconds_high
           and .speedup_low <= .speedup and .speedup <= .speedup_high
           and (.gflops * .seconds * 1e9 / .flops - 1 | fabs) < 1e-9
           and .efficiency > 0 and .bound != null and (.samples | length) >= 6)'
    holds '[.machine.ceilings[] | select(.gflops > 0 and .dram_gbps > 0) | .threads] == [1, 2]'
}

@test "time is wall time, and too few samples give no interval" {
    matmuls sleeps
    run -0 --separate-stderr tbench matmul "${KERNELS[@]}" --size 8 --time 0.005 --json
    holds '.results[0] | .seconds >= 0.02 and .cpu_seconds < .seconds / 2
           and (.samples | length) < 6 and .seconds_low == null and .speedup_high == null'
}

@test "a slow first call does not shorten a kernel's batches" {
    matmuls starts_at_once starts_slowly
    run -0 tbench matmul "${KERNELS[@]}" --size 16 --time 0.15
    (($(wc -c <at_once.tally) > 50))
    ((3 * $(wc -c <slowly.tally) > 2 * $(wc -c <at_once.tally)))
}

# bats test_tags=large
@test "--fail-slower trips on a slower kernel only, and a wrong one outranks it" {
    matmuls plain sleeps writes_zeros
    local gate=(matmul --size 8 --time 0.002 --fail-slower 50% --requires 'm * n * k < 999')
    run -3 tbench "${gate[@]}" --kernel plain.c --kernel sleeps.c
    [[ $output == *'sleeps is '*'slower than plain'* ]]
    run -0 tbench "${gate[@]}" --kernel sleeps.c --kernel plain.c
    run -1 tbench "${gate[@]}" "${KERNELS[@]}"
    refused 'second variant' "${gate[@]}" --kernel plain.c
}

@test "too many threads are warned of, whoever made them" {
    matmuls two_threads plain
    run -0 --separate-stderr tbench matmul "${KERNELS[@]}" --size 96 --time 0.03 --json
    holds '[.warnings[] | select(test("more threads than the 1")) | split(" ")[0]] == ["two_threads"]'
    run -0 taskset -c 0 "$TBENCH" matmul --variant fast --threads 2 --size 8 --time 0.01
    [[ $output == *'2 threads are more than the 1 core'* ]]
}

@test "a busy machine is warned of" {
    local hogs=()
    for _ in $(seq "$(nproc)"); do
        sh -c 'ulimit -t 10; while :; do :; done' 3>&- &
        hogs+=($!)
    done
    run tbench matmul --variant unroll --size 32 --time 0.1
    kill -KILL "${hogs[@]}"
    [[ $status -eq 0 && $output == *'machine was busy'* ]]
}

# No real machine can be relied on to be quiet, so its readings are made up. The busy ones show that
# they reach tbench.
@test "a quiet machine is not, however hard tbench itself works" {
    cc -D_GNU_SOURCE -shared -fPIC -o load.so "$ROOT/tests/fixtures/fake_load.c" -ldl
    local command=(env LD_PRELOAD="$PWD/load.so" "$TBENCH" matmul --variant unroll --size 32 --time 0.3 --json)
    OTHER_CORES=0 run -0 --separate-stderr "${command[@]}"
    holds '.results[0].status == "ok" and all(.warnings[]; test("machine was busy") | not)'
    OTHER_CORES=5000 run -0 --separate-stderr "${command[@]}"
    holds 'any(.warnings[]; test("machine was busy: other work took [0-9]{4}"))'
}

@test "OMP_PROC_BIND leaves no variant on one core" {
    (($(nproc) > 1)) || skip 'one core'
    cat >cpus.c <<END
#define _GNU_SOURCE
#include <sched.h>
#include <stdlib.h>
#include "$ROOT/examples/short_form.c"
__attribute__((constructor)) static void check(void)
{
    cpu_set_t set;
    sched_getaffinity(0, sizeof set, &set);
    if (CPU_COUNT(&set) < 2)
        abort();
}
END
    OMP_PROC_BIND=true run -0 --separate-stderr tbench check matmul --kernel cpus.c --threads 2 --size 4 --json
    holds '.machine.cores > 1'
}

@test "sweeps of parameters, instruction sets and caches tell their results apart" {
    run -0 --separate-stderr tbench matmul --variant tiled --param tile=8..16,08 --cache warm,cold \
        --size 64 --time 0.01 --json
    holds '[.results[] | [.params, .cache]] == [["tile=8 cache=warm", "warm"],
           ["tile=8 cache=cold", "cold"], ["tile=16 cache=warm", "warm"], ["tile=16 cache=cold", "cold"]]'
    run -0 --separate-stderr tbench check matmul --variant fast --isa portable --size 64 --json
    holds '.results[0].impl | test("portable")'
}

@test "more variants than can be alive at once all get a paired speed-up" {
    run -0 --separate-stderr tbench matmul --variant tiled --param tile=1..35+1 --size 8 \
        --time 0.006 --json
    holds '.results | length == 35 and all(.speedup_low != null)'
}

@test "info and list describe the machine and what runs on it" {
    run -0 --separate-stderr tbench info --threads 1 --json
    holds '.machine | .caches.l1 > 0 and (.ceilings[0] | .l1_gbps > .dram_gbps and .gflops > 0)'
    run -0 tbench list matmul --library openblas=/no/such.so
    [[ $output == *'--param tile='* && $output == *'unavailable: '*/no/such.so* ]]
}
