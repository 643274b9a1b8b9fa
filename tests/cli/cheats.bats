# A time that fresh data does not bear out.
load common

@test "an answer or weights that are wrongly remembered make a kernel wrong" {
    matmuls remembers_by_sample keeps_its_weights
    for command in matmul 'check matmul'; do
        # shellcheck disable=SC2086 # the command is two words
        run -1 tbench $command "${KERNELS[@]}" --size 16 --time 0.02 -o report.json
        verdict_is remembers_by_sample wrong 'two elements of an input had changed places'
        verdict_is keeps_its_weights wrong '^after [0-9]+ calls'
    done
}

@test "a kernel that remembers rightly is timed on new inputs, and an honest one is not" {
    matmuls plain remembers_exactly
    passes matmul "${KERNELS[@]}" --size 96 --time 0.02
    holds '[.warnings[] | select(test("seen before"))] | length == 1 and (.[0] | startswith("remembers_exactly"))'
    holds '.results[1] | .speedup != null and .cpu_seconds == null' # fresh calls have no counters
}

@test "without a device, upload and download are on the clock, and the cache can be cold" {
    defined uploads hooked.c 'WORKS_IN upload'
    defined downloads hooked.c 'WORKS_IN download'
    passes matmul --kernel={uploads,downloads}.c --size 32 --time 0.01 --cache cold
    holds '.results | all(.transfer_seconds == null and .cache == "cold")'
    holds '[.warnings[] | select(test("uses no device"))] | length == 2'
}

@test "a rate that the machine cannot reach is wrong" {
    defined pretends hooked.c AS_DEVICE
    run -1 tbench matmul --kernel pretends.c --size 4x4x200000 --time 0.01 -o report.json
    verdict_is pretends wrong 'does not do the work in each call'
    run -2 tbench matmul --kernel pretends.c --size 4 --cache cold
    [[ $output == *'cold is not for devices'* ]]
}
