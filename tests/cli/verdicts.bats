# No wrong kernel gets a time, and no right one is refused.
load common

# bats test_tags=slow
@test "wrong values get no time, and say where" {
    local wrong=(writes_nothing writes_zeros one_nan one_wrong adds_into_output reduced_precision
        positive_only no_remainder stops_at_a_zero)
    matmuls plain "${wrong[@]}"
    run -1 tbench matmul "${KERNELS[@]}" --size 30x20x41 --time 0.01 -o report.json
    for name in "${wrong[@]}"; do
        verdict_is "$name" wrong '^C.[0-9]+, [0-9]+. is .*, expected .* of 600 elements'
    done
    verdict_is one_nan wrong 'C.15, 0. is nan.* 1 of 600'
    holds '.results[0] | .status == "ok" and .seconds > 0' report.json
}

# bats test_tags=large
@test "large products hide nothing" {
    matmuls one_wrong swaps_operands
    run -1 tbench check matmul "${KERNELS[@]}" --size 400 -o report.json
    verdict_is one_wrong wrong 'C.266, 266. .* 1 of 160000'
    verdict_is swaps_operands wrong expected

    matmuls drops_last_term reduced_precision
    run -1 tbench check matmul "${KERNELS[@]}" --size 1x1x1000000 -o report.json
    verdict_is drops_last_term wrong expected
    verdict_is reduced_precision wrong within
}

# bats test_tags=large
@test "one misplaced factor shows at any K, whatever the seed" {
    matmuls repeats_a_factor
    for seed in 1 2; do
        run -1 tbench check matmul "${KERNELS[@]}" --size 1x1x1000001,8x8x131245 --seed $seed -o report.json
        holds '[.results[].status] == ["wrong", "wrong"]' report.json
    done
}

@test "an output of zeros is judged like any other" {
    "$PYTHON" -c "import numpy; numpy.save('halves.npy', numpy.full((16, 16), 0.5, 'f4'))"
    matmuls zero_on_halves
    run -1 tbench check matmul "${KERNELS[@]}" --input halves.npy --input halves.npy -o report.json
    verdict_is zero_on_halves wrong 'is 0, expected 4 '
}

@test "a row pitch larger than the row is among the cases" {
    defined no_pitch picky.c 'FEATURES TB_STRIDED'
    run -1 tbench check matmul --kernel no_pitch.c -o report.json
    holds '.results | length > 2 and (last | .status == "wrong" and (.problem | test("padded")))' report.json
}

@test "the stack holds NaNs before a call" {
    matmuls unset_stack_padding
    run -1 tbench check matmul "${KERNELS[@]}" --size 4 -o report.json
    verdict_is unset_stack_padding wrong 'is -?nan'
}

@test "OpenMP's threads get such stacks too, and must keep their floating-point modes" {
    matmuls unset_stack_on_a_thread leaves_a_thread_rounding_up
    run -1 tbench check matmul "${KERNELS[@]}" --cflags '-O1 -fopenmp' --size 4 --threads 2 -o report.json
    verdict_is unset_stack_on_a_thread wrong 'is nan'
    # clang's runtime resets its threads' modes itself.
    [[ $(jq -r '.tbench.compiler + .results[0].impl' report.json) == *clang* ]] ||
        verdict_is leaves_a_thread_rounding_up wrong 'on one of its threads: leaves the rounding mode'
}

@test "a register or a floating-point mode that is left changed is named" {
    "$ROOT/tests/clobber.sh" cc "$TBENCH" check add
    matmuls leaves_rounding_up restores_rounding
    run -1 tbench matmul "${KERNELS[@]}" --size 8 --time 0.01 -o report.json
    verdict_is leaves_rounding_up wrong 'rounding mode'
    holds '.results[1].status == "ok"' report.json
}

@test "a kernel that slows down in the middle of a check has not timed out" {
    matmuls slows_down
    passes check matmul "${KERNELS[@]}" --size 2 --timeout 1
}

@test "a stray access names its operand" {
    matmuls reads_{before,past}_{a,b,c} writes_{before_a,past_b,before_c,past_c} changes_input
    run -1 tbench matmul "${KERNELS[@]}" --size 5x7x9 -o report.json
    for name in reads_before_{a,b,c} writes_before_{a,c}; do
        operand=${name: -1}
        verdict_is "$name" wrong "before the start of the .*put ${operand^}|put ${operand^}, which"
    done
    for name in reads_past_{a,b,c} writes_past_{b,c}; do
        operand=${name: -1}
        verdict_is "$name" wrong "past the end of the .*put ${operand^}"
    done
    verdict_is changes_input wrong 'input B, which must not be changed'
}

# bats test_tags=slow
@test "a kernel that goes wrong later loses its time, and fails a check too" {
    # So small that each worker makes well over 50 calls, even on a slow machine.
    local late=(replays_by_address stops_working works_every_other_time changes_input_later)
    matmuls "${late[@]}"
    for command in matmul 'check matmul'; do
        rm -f report.json
        # shellcheck disable=SC2086 # the command is two words
        run -1 tbench $command "${KERNELS[@]}" --size 12 --time 0.05 -o report.json
        for name in "${late[@]}"; do
            verdict_is "$name" wrong '^after [0-9]+ calls'
        done
    done
}

@test "every turn's output is judged" {
    matmuls wrong_now_and_then
    run -1 tbench matmul "${KERNELS[@]}" --size 150 --time 0.2 -o report.json
    verdict_is wrong_now_and_then wrong 'C.149, 149.'
}

@test "a failure that needs the earlier cases says so, and its command runs them" {
    matmuls keeps_its_first_depth
    run -1 tbench check matmul "${KERNELS[@]}" -o report.json
    verdict_is keeps_its_first_depth wrong 'passes alone'
    run -1 bash -c "$(jq -r '.results[-1].reproduce' report.json) --json 2>/dev/null"
    holds '.results[-1] | .status == "wrong" and (.reason | test("passes alone"))'
}

@test "--dump keeps the trial that failed, and never overwrites an input" {
    matmuls drops_last_term
    run -1 tbench check matmul "${KERNELS[@]}" --size 1x1x100001 --dump saved
    run -1 cmp saved/0/drops_last_term.failed/{expected,drops_last_term}.npy
    refused 'could overwrite' check matmul --input=saved/0/in{0,1}.npy --dump saved
    run -2 bash -c "ulimit -f 8; '$TBENCH' check matmul --size 128 --variant fast --dump full"
    [[ $output == *' ok '*'cannot write'* ]]
}

@test "--dump leaves nothing of an earlier failure" {
    matmuls one_wrong plain
    cp one_wrong.c mine.c
    run -1 tbench check matmul --kernel mine.c --size 8 --dump saved
    [[ -f saved/0/mine.failed/expected.npy ]]
    cp plain.c mine.c
    passes check matmul --kernel mine.c --size 8 --dump saved
    [[ -f saved/0/mine.npy && ! -e saved/0/mine.failed ]]
}

@test "helpers named like the C library's, and large arrays on the stack, are no faults" {
    matmuls step big_stack
    passes check matmul "${KERNELS[@]}" --size 5
}

@test "a crash, an exit and a hang are results, and the run goes on" {
    matmuls crashes reads_null exits leaves_a_child hangs plain
    run -1 tbench matmul "${KERNELS[@]}" --size 8 --time 0.01 --timeout 0.5 -o report.json
    verdict_is crashes crashed SIGABRT
    verdict_is reads_null crashed 'SIGSEGV: a null pointer'
    verdict_is exits crashed 'exited with status 0'
    verdict_is leaves_a_child crashed 'exited with status 3'
    verdict_is hangs timeout '0.5 s'
    holds '.results[-1] | .status == "ok" and .baseline == "crashes" and .speedup == null' report.json
    ((${#output} < 20000))
}

# bats test_tags=large
@test "any order of summation passes, even at a K of a million" {
    matmuls plain by_sign
    passes check matmul "${KERNELS[@]}" --size 1,7x5x3,40x30x129,2x2x1000000 --seed 1
    passes check matmul "${KERNELS[@]}" --size 64,2x2x1000000 --seed 2
}

# bats test_tags=slow
@test "a kernel that prints or sets a decimal-comma locale spoils nothing" {
    localedef -i de_DE -f UTF-8 "$PWD/de_DE.UTF-8"
    matmuls prints sets_locale
    for where in --cache=warm --in-process; do
        run -0 --separate-stderr env LOCPATH="$PWD" LC_ALL=de_DE.UTF-8 \
            "$TBENCH" matmul "${KERNELS[@]}" --size 40 --time 0.01 --json "$where"
        holds '[.results[] | .status == "ok" and .seconds < 1] == [true, true]'
        # shellcheck disable=SC2154 # `run` sets it
        [[ $stderr == *'{"call": 1'* ]]
    done
}

@test "the battery reports the smallest case that fails, with a command that fails again" {
    matmuls no_remainder
    mv no_remainder.c "it's \$mine.c"
    run -1 tbench check matmul --kernel "it's \$mine.c" -o report.json
    holds '.results | (.[:-1] | all(.status == "ok")) and .[-1].size == "1x1x9"' report.json
    run -1 --separate-stderr bash -c "$(jq -r '.results[-1].reproduce' report.json) --json"
    holds '.results | length == 1 and .[0].status == "wrong" and .[0].size == "1x1x9"'
}

@test "a bias added once per block of K is caught" {
    run -1 --separate-stderr tbench check dense --kernel "$ROOT/tests/kernels/dense_bias_per_block.c" --json
    holds '.results[-1] | .status == "wrong" and .k > 512'
}

@test "fast passes its battery, and every other variant on the CPU a part of it" {
    passes check --variant fast --shard "0/$THINNING"
    holds '.results | map(.op) | unique | length == 9'
    # So small a part may have only cases that a variant declines.
    run -0 --separate-stderr tbench check --shard "1/$((11 * THINNING))" --json
    holds '.results | all(.status == "ok" or .status == "unsupported")
           and (map(select(.status == "ok").variant) | contains(["naive", "openmp", "simd", "unfused"]))'
}

@test "the tuned variants pass with portable code on three threads" {
    passes check --variant simd,fast --isa portable --threads 3 --shard "0/$((3 * THINNING))"
}

@test "slow variants sit out a large problem, unless they are named" {
    run -0 --separate-stderr tbench check attention --size 1x1x1x1 --json
    holds '.results | map(select(.variant == "naive").status) == ["ok"]'
    run --separate-stderr tbench check attention --size 1x8192x8192x64 --timeout 0.001 --json
    holds '.results[0] | .variant == "naive" and .status == "unsupported" and (.reason | test("slow"))'
    run -1 --separate-stderr tbench check attention --size 1x8192x8192x64 --timeout 0.001 --variant naive --json
    holds '.results[0].status == "timeout"'
}

@test "an op that cannot take the size or the layouts of those before it is left out" {
    passes check --size 3x4x5 --variant naive
    holds '.results | map(.op) | unique | length == 7 and all(. != "attention")'
    [[ $stderr == *"attention is left out"* ]]
    passes check --size 3 --layout c:f:c --variant naive
    holds '.results | any(.op == "matmul") and all(.op != "softmax")'
}
