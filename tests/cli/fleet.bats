#!/usr/bin/env bats
# Several tbench processes under Open MPI, all on this host.
load common

# launch OPTION... COMMAND...
launch() {
    mpirun --allow-run-as-root --oversubscribe "$@" </dev/null
}

# bats test_tags=slow
@test "ranks split a suite, each problem exactly once, and their files read as one run" {
    command -v mpirun >/dev/null || missing openmpi-bin
    echo '{"runs": [{"op": "matmul", "size": [4, 5, 6, 7], "variant": ["naive", "reorder"]},
                    {"op": "add", "size": [8, 9, 10], "variant": ["naive", "simd"]}]}' >suite.json
    mkdir results
    launch -n 3 --bind-to none "$TBENCH" run ./suite.json --time 0.01 --shard auto \
        -o 'results/{host}-{rank}.json'
    [[ $(echo results/*) == "$(echo "results/$(uname -n)-"{0,1,2}.json)" ]]

    run -0 --separate-stderr tbench report results/*.json --json
    holds 'map(.results | group_by(.problem)[]) | length == 7 and all(length == 2)'
    holds '[.[].results[].problem] | unique | length == 7'
    holds 'all(.[].warnings[]; contains("--bind-to") | not)'

    passes run ./suite.json --time 0.01 -o whole.json
    run -0 --separate-stderr tbench compare whole.json results/*.json --json
    holds '(.runs | length) == 2 and .runs[1].matched == 14 and .runs[1].complete'
    tbench plot results/*.json -o fleet.svg
    grep -q "M = N = K" fleet.svg
}

@test "a rank that the launcher pinned to one core says so" {
    command -v mpirun >/dev/null || missing openmpi-bin
    [[ $(lscpu --parse=socket,core | grep -v '^#' | sort -u | wc -l) -gt 1 ]] || skip "this machine has one core"
    launch -n 1 --bind-to core "$TBENCH" matmul --size 4 --variant naive --time 0.01 -o pinned.json
    holds 'any(.warnings[]; contains("--bind-to none"))' pinned.json
}

@test "in a Slurm job, --shard names the file, and auto without srun says what it leaves out" {
    export SLURM_PROCID=0 SLURM_NTASKS=3
    local quick=(check add --size '4,5,6' --variant naive)
    passes "${quick[@]}" --shard 2/3 -o '{rank}.json'
    holds '[.results[].size] == ["6"] and .warnings == []' 2.json
    passes "${quick[@]}" --shard auto
    holds '.warnings | any(test("only part 1 of 3.*srun"))'
    SLURM_STEP_ID=0 passes "${quick[@]}" --shard auto
    holds '.warnings == []'
}
