# Sweeps of macros, sampling to a precision, and the tuner.
# shellcheck disable=SC2154 # `run` sets $stderr
load common

TUNABLE=(add --size 16 --kernel "$ROOT/tests/kernels/tunable.c")

@test "--define builds each combination that --where keeps, and a failure's command has its values" {
    run -1 --separate-stderr tbench check "${TUNABLE[@]}" -D X=2..4+1,10 -DY=1, 2 --where 'X != 4 && 12 / (X - 4) + X * Y != -9' --json
    holds '.results | map([.params, .status]) == [["X=2 Y=1", "ok"], ["X=2 Y=2", "ok"], ["X=3 Y=2", "ok"], ["X=10 Y=1", "wrong"], ["X=10 Y=2", "wrong"]]'
    holds '.results[-1] | .parameters == {X: 10, Y: 2} and (.reproduce | contains("--define X=10 --define Y=2"))'
    passes check matmul --size 8 --variant naive,tiled --param tile=4..32 --where 'tile > 8'
    holds '[.results[].params] == ["", "tile=16", "tile=32"]'
    passes check "${TUNABLE[@]}" -D X=2,3 -D Y --variant fast --where 'X > 2' --where 'threads > 0'
    holds '[.results[].params] == ["X=3 Y=1", ""]'
    refused 'Z is no name' "${TUNABLE[@]}" -D X=1 --where 'Z > 1'
    refused 'keeps nothing' "${TUNABLE[@]}" -D X=1 --where 'X > 1'
    refused 'no C expression' "${TUNABLE[@]}" -D X=1 --where 'X >'
}

@test "a macro that a kernel overrules or lacks is warned of" {
    printf '#define X 4\nvoid add(size_t n, float *x, float *y, float *out) { while (n--) out[n] = x[n] + y[n]; }\n' >fixed.c
    passes check add --size 4 --kernel fixed.c -D X=1 -D W=1
    holds '.warnings | any(test("defines X itself")) and any(test("does not mention W"))'
}

@test "--precision stops when it is reached or the budget is spent, and says which" {
    passes matmul --size 32 --variant naive,reorder --precision 90% --time 2ms
    holds '.results | all(.stopped_by == "precision") and .[1].speedup_high <= 1.9 * .[1].speedup'
    run -0 tbench matmul --size 32 --variant naive --precision 0.00001% --budget '0.02 min' --time 2ms -o report.json
    holds '.results[0].stopped_by == "budget"' report.json
    [[ $output == *'budget was spent'* ]]
    refused 'is not a time' matmul --time 3parsecs
}

# bats test_tags=slow
@test "the gate's verdict is in the report, and says when it could not tell" {
    local gate=("${TUNABLE[@]}" --time 10ms --requires 'n < 99' -o report.json -o report.md)
    # Of a few samples, one late wake-up would widen the interval past the limit.
    run -3 tbench "${gate[@]}" -D X=3,6 -D Y=2 --precision 50% --fail-slower 10%
    holds '.gate.verdict == "slower" and .gate.limit == 0.1 and [.results[].gate] == ["pass", "slower"]' report.json
    grep -q 'gate at 10%: slower' report.md
    for _ in 1 2 3 4 5; do # identical code at a limit of 0 is undecided 19 times in 20
        run tbench "${gate[@]}" -D X=2,4 --fail-slower 0%
        grep -q 'could not tell if' report.md && break
    done
    [[ $status -eq 0 ]]
    holds '.gate.verdict == "could not tell"' report.json
}

# bats test_tags=slow
@test "the tuner finds the best, and nothing wins that is wrong, less general, crashes, hangs or does not build" {
    run -0 tbench tune "${TUNABLE[@]}" --requires 'n < 999' -D X=2,3,7..11+1 -D Y=1,2 --where 'X < 7 || Y == 1' --precision 20% \
        -o tuned.json -o best.h -o chart.svg
    holds '.tuning | length == 1 and (.[0] | .parameters == {X: 3, Y: 2} and .outcome == "better" and .speedup_low > 1
           and .space == 9 and .tried == 9 and .failed == 4)' tuned.json
    holds '.results | .[0].params == "" and any(.params == "X=11 Y=1" and (.caveats[0] | .kind == "sizes" and (.declared | not)))' tuned.json
    [[ $(grep '^#' best.h) == $'#define X 3\n#define Y 2' ]]
    grep -Eq '<title>(X=3 Y=2|Y=2 X=3): ' chart.svg
    "$PYTHON" -c "import json, jsonschema
jsonschema.validate(json.load(open('tuned.json')), json.load(open('$ROOT/docs/report.schema.json')))"
    tbench report tuned.json -o again.json
    cmp tuned.json again.json

    passes check "${TUNABLE[@]}" --size 5 --tuned tuned.json
    holds '[.results[] | [.size, .params]] == [["16", "X=3 Y=2"], ["5", ""]] and (.warnings[0] | test("no winner"))'
    refused 'second variant' "${TUNABLE[@]}" --tuned tuned.json --fail-slower 3%
    jq '.tuning[0].params = "X=system(0)"' tuned.json >crafted.json
    refused 'more than names and numbers' "${TUNABLE[@]}" --tuned crafted.json
}

# bats test_tags=slow
@test "the tuner says if nothing beats the defaults, or nothing is right" {
    run -0 tbench tune "${TUNABLE[@]}" -D X=6 --precision 20% -o tuned.json
    [[ $output == *'nothing beats the defaults'* ]]
    holds '.tuning[0] | .parameters == {} and .speedup == 1' tuned.json
    run -1 tbench tune "${TUNABLE[@]}" --flags -DX=10 -D Y=1,2 -o tuned.json
    holds '.tuning[0] | .outcome == "none" and .parameters == null and .failed == 2' tuned.json
    refused 'nothing to tune' tune matmul --variant naive
}

# bats test_tags=slow
@test "a kernel that needs its macros is tuned, with a stand-in that --where keeps, and then runs tuned" {
    printf '#if U > 1\n#pragma tbench output=added\n#endif\nvoid add(size_t n, float *x, float *y, float *out)
            { while (n--) out[n] = (U > 1 ? out[n] + x[n] : x[n]) + y[n]; }' >bare.c
    local bare=(add --size 9 --kernel 'bare.c requires=n<99 tolerance=1e-6')
    passes tune "${bare[@]}" -D U=1,2 --where 'U > 1' --precision 50% -o tuned.json
    holds '.tuning[0].params == "U=2" and (.warnings | any(test("U=2 stands in")))'
    passes check "${bare[@]}" --tuned tuned.json
    holds '[.results[].params] == ["U=2"]'
}

@test "a built-in variant is tuned over its own range, and Ctrl-C keeps the best so far" {
    "$TBENCH" tune matmul --size 24 --variant tiled --param tile=1..9000+1 --budget 10min -o tuned.json >/dev/null &
    local tuner=$!
    while kill -0 "$tuner" && ! holds '.tuning[0].tried > 20' tuned.json >/dev/null 2>&1; do sleep 0.2; done
    kill -TERM "$tuner"
    wait "$tuner" || true
    holds '(.run.complete | not) and (.tuning[0] | .outcome == "unconfirmed" and .parameters.tile > 0 and .space == 9000)' tuned.json
    passes tune matmul --size 24 --variant tiled --budget 4s --precision 50%
    holds '.tuning[0].space > 16'
}
