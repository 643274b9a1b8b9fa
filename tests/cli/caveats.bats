# A kernel that is right on the problem at hand, and is not a general one.
# shellcheck disable=SC2154 # `run` sets $stderr
load common

# caveats_are VARIANT KIND...: those of its last result in report.json, none of them declared.
caveats_are() {
    local variant=$1
    shift
    holds "[.results[] | select(.variant == \"$variant\")] | last | debug | .caveats
           | (map(.kind) | join(\" \")) == \"$*\" and all(.declared | not)" report.json
}

# bats test_tags=slow
@test "a timed kernel stays ok, and each caveat comes with the smallest case's command" {
    matmuls plain cubes_only aligned_to_32 skips_zeros flushes_inputs
    run -0 tbench matmul "${KERNELS[@]}" --size 16,32 --time 0.01 -o report.json
    [[ $(grep -c 'cubes_only, sizes caveat' <<<"$output") -eq 1 ]]
    holds '.results | all(.status == "ok" and .seconds > 0)' report.json
    caveats_are plain
    caveats_are cubes_only sizes
    caveats_are aligned_to_32 alignment
    caveats_are skips_zeros special-values
    caveats_are flushes_inputs subnormals
    holds '.results[1].caveats[0].detail | test("matmul 1x1x2 ")' report.json
    holds '.results[2].caveats[0].detail | test("align=32")' report.json
    for index in 1 2 3 4; do
        run -1 bash -c "$(jq -r ".results[$index].caveats[0].reproduce" report.json)"
    done

    run -0 tbench report report.json --json
    holds ".results | map(.caveats) == $(jq -c '.results | map(.caveats)' report.json)"
    run -0 tbench report report.json --format csv
    [[ ${lines[0]} == *,caveats,* && ${lines[2]} == *,sizes,* ]]
}

@test "check calls an undeclared caveat wrong, and tells the kinds apart" {
    matmuls aligned_alike spreads_infinity skips_empty_rows saturates aligned_and_skipping reads_whole_vectors reduced_precision
    run -1 tbench check matmul "${KERNELS[@]}" --size 9x12x7,9x13x7 -o report.json
    holds '.results[0] | .status == "wrong" and (.caveats[0].detail | test("align=16"))' report.json
    caveats_are aligned_alike
    caveats_are spreads_infinity special-values
    caveats_are skips_empty_rows special-values
    caveats_are saturates special-values
    caveats_are aligned_and_skipping alignment special-values
    caveats_are reads_whole_vectors
    caveats_are reduced_precision accuracy
    verdict_is saturates wrong 'expected -?inf'
    verdict_is reads_whole_vectors wrong 'past the end'
}

@test "a lost sign of zero is not put down to subnormals" {
    echo 'void add(size_t n, float *x, float *y, float *out) { while (n--) out[n] = 0 + x[n] + y[n]; }' >plus.c
    run -1 tbench check add --kernel plus.c --size 9001 -o report.json
    verdict_is plus wrong 'is 0, expected -0'
    caveats_are plus
}

# bats test_tags=slow
@test "the battery goes on past a caveat, so that a plain fault is told first" {
    matmuls skips_zeros skips_zeros_and_a_term
    run -1 tbench check matmul "${KERNELS[@]}" -o report.json
    verdict_is skips_zeros wrong 'values=finite'
    holds '[.results[] | select(.variant == "skips_zeros") | .problem] | length > 50 and length == (unique | length)' report.json
    holds '.results[-1] | .status == "wrong" and .k > 100' report.json
}

# bats test_tags=large
@test "--strict gives no time to a kernel that fails at another size, even by hanging" {
    matmuls cubes_only hangs_on_one_row plain
    for command in matmul 'check matmul'; do
        # shellcheck disable=SC2086 # the command is two words
        run -1 tbench $command "${KERNELS[@]}" --size 8 --time 0.01 --timeout 0.5 --strict -o report.json
        verdict_is cubes_only wrong 'matmul 1x1x2'
        verdict_is hangs_on_one_row wrong 'took over 0.5 s'
        holds '.results[-1].status == "ok"' report.json
    done
    passes check matmul "${KERNELS[@]}" --size 8
}

@test "a declared caveat is granted, and listed" {
    matmuls cubes_only aligned_and_skipping flushes_inputs reduced_precision
    passes check matmul --cflags -O1 --kernel 'cubes_only.c requires="m == n && n == k"' \
        --kernel 'aligned_and_skipping.c ALIGN=16 values=Finite' --kernel 'flushes_inputs.c values=normal' \
        --kernel "reduced_precision.c tolerance=1e-2 values='finite, normal'" --shard "0/$((5 * THINNING))"
    holds '[.results[] | [.variant, (.caveats[] | select(.declared) | .kind)]] | unique
           == [["aligned_and_skipping", "alignment", "special-values"], ["cubes_only", "sizes"],
               ["flushes_inputs", "subnormals"], ["reduced_precision", "special-values", "subnormals", "accuracy"]]'
}

@test "a declaration grants no more than it says" {
    matmuls aligned_to_32 reduced_precision one_nan drops_small_values
    run -1 tbench check matmul --size 8x16x40 -o report.json --kernel 'aligned_to_32.c align=16' \
        --kernel 'reduced_precision.c tolerance=1e-6' --kernel 'one_nan.c values=both tolerance=0.9' \
        --kernel 'drops_small_values.c values=normal'
    verdict_is drops_small_values wrong 'is 0, expected'
    verdict_is aligned_to_32 wrong 'align=32'
    verdict_is reduced_precision wrong within
    verdict_is one_nan wrong nan
}

@test "a key in --kernel wins over the option, and that over the pragma" {
    matmuls plain
    printf '#pragma tbench align=16\r\n#if 0\n#pragma tbench values=finite\n#endif\n' >>plain.c
    cp plain.c 'odd name=1.c'
    cp plain.c 'my own.c'
    local check=(check matmul --size 2 --cflags '-Wall -Werror -Wno-unused')
    passes "${check[@]}" --kernel 'odd name=1.c'
    holds '[.results[].caveats[].detail] == ["align=16"]'
    passes "${check[@]}" --align 32 --kernel plain.c --kernel "'odd name=1.c' align=128" --kernel 'my own.c align=64'
    holds '[.results[].caveats[].detail] == ["align=32", "align=128", "align=64"]'
}

# bats test_tags=slow
@test "each choice of threads has its own caveats, in whatever order they run" {
    matmuls drops_spare_rows
    for threads in 1,2 2,1; do
        run -0 tbench matmul "${KERNELS[@]}" --size 8 --threads $threads --time 0.01 -o report.json
        holds '.results | sort_by(.threads) | map([.caveats[].kind]) == [[], ["sizes"]]' report.json
    done
    run -1 tbench check matmul "${KERNELS[@]}" --size 6 --threads 3,2 --strict -o report.json
    # shellcheck disable=SC2016 # $row is jq's
    holds '.results | all(. as $row | .reproduce | contains("--threads \($row.threads)"))' report.json
}

@test "a packed function is searched with the options that it was given" {
    passes dense --kernel "$ROOT/examples/packed_form.c" --packed fused_dense_add --addend full --size 8 --time 0.01
    holds '.results[0].caveats == []'
}

@test "a bad key is refused" {
    matmuls plain
    refused "did you mean 'align'" matmul --kernel 'plain.c aling=32'
    refused 'not a power of two' matmul --kernel 'plain.c align=24'
    refused 'below 1' matmul --kernel plain.c --tolerance 2
    refused 'needs quotes' matmul --kernel 'plain.c requires=m > 4'
    refused 'is not closed' matmul --kernel 'plain.c requires="m > 4'
    refused 'no C expression' matmul --kernel 'plain.c requires="n = k"'
    refused 'is for a --kernel' matmul --align 32
}

# bats test_tags=large
@test "check fits its cases to the sizes that a kernel takes, and counts those it declined" {
    defined eights picky.c 'TAKES (m | n | k) % 8 == 0' 'FAILS n != k'
    defined wide picky.c 'TAKES n % 16 == 0' 'FAILS m % 2 && k > 64'
    defined square picky.c 'TAKES m == n && n == k && m % 32 == 0' 'FAILS m == 96'
    defined one_row picky.c 'TAKES m == 1 && k % 4 == 0' 'FAILS n % 8 == 1 && k > 8'
    defined right picky.c 'TAKES (m | n | k) % 8 == 0'
    run -1 tbench check matmul --kernel={eights,wide,square,one_row,right}.c -o report.json
    for name in eights wide square one_row; do
        verdict_is "$name" wrong expected
    done
    [[ $output == *declined* ]]
    holds '[.results[] | select(.variant == "right")]
           | all(.status == "ok") and last.declined > 100 and (map(select(.m != .n)) | length > 10)' report.json
}

# bats test_tags=large
@test "the gate trips on a caveat or a declined problem that the baseline has not" {
    matmuls plain cubes_only
    cp cubes_only.c twin.c
    defined eights picky.c 'TAKES m % 8 == 0'
    local gate=(matmul --size 8 --time 0.01 --fail-slower 100000%) small=(--requires 'm * n * k < 999')
    run -1 tbench "${gate[@]}" --kernel plain.c --kernel cubes_only.c
    [[ $output == *'cubes_only has a caveat that plain has not: sizes'* ]]
    run -1 tbench "${gate[@]}" --kernel plain.c --kernel eights.c --size 9 "${small[@]}"
    [[ $output == *'eights declines matmul 9x9x9'* ]]
    run -0 tbench "${gate[@]}" --kernel cubes_only.c --kernel twin.c --kernel plain.c "${small[@]}"
}
