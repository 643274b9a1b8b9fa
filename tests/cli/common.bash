# Shared by the command-line tests: `load common`.
bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
TBENCH=${TBENCH:-$ROOT/build/tbench}
# The distribution's own Python is the one that sees its NumPy and matplotlib.
PYTHON=${PYTHON:-/usr/bin/python3}

# Each test starts in an empty folder of its own, and a failure within a pipeline counts.
setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
}

tbench() {
    "$TBENCH" "$@"
}

# holds FILTER [FILE]: the jq filter gives exactly one `true` for FILE, or else for the last `run`'s
# output. `jq -e` would not do: it heeds only the last answer, and jq 1.6 accepts empty input.
holds() {
    local answer
    answer=$(jq -c "$1" "${2:-/dev/stdin}" <<<"${output-}") && [[ $answer == true ]] && return
    echo "does not hold: $1"
    echo "it gives: ${answer:-nothing}"
    return 1
}

# passes ARGUMENT...: tbench exits with 0 and has results, which are all ok. Like `run`, it leaves
# the report in $output and the errors in $stderr.
# shellcheck disable=SC2154 # `run` sets these variables
passes() {
    run --separate-stderr "$TBENCH" "$@" --json
    echo "exit $status: $stderr"
    jq -r '.results[] | select(.status != "ok") | [.problem, .variant, .status, .reason] | @tsv' <<<"$output"
    [[ $status -eq 0 ]] && holds '.results | length > 0 and all(.status == "ok")'
}

# missing PACKAGE: skips the test for want of it, or fails the test where REQUIRE_TOOLS is set, as in
# CI. What is missing is for the machine to say, never for tbench, so a test skips before calling it.
missing() {
    [[ -n ${REQUIRE_TOOLS-} ]] || skip "install $1"
    echo "REQUIRE_TOOLS is set, so install $1"
    return 1
}

has_library() {
    "$ROOT/tests/has_library.sh" "$1"
}

# refused TEXT ARGUMENT...: tbench exits with 2 and one line of error that contains TEXT.
# shellcheck disable=SC2154 # `run` sets these variables
refused() {
    local text=$1
    shift
    run --separate-stderr "$TBENCH" "$@"
    echo "exit $status: $stderr"
    [[ $status -eq 2 && ${#stderr_lines[@]} -eq 1 && $stderr == *"$text"* && -z $output ]]
}

# matmuls NAME...: writes NAME.c for each of these kernels of tests/kernels/matmuls/, and sets
# KERNELS to the options that run them.
matmuls() {
    KERNELS=(--cflags -O1)
    for name; do
        local file
        file=$(grep -lE "^(void $name\(|STRAY\($name,)" "$ROOT"/tests/kernels/matmuls/*)
        printf '#define KERNEL %s\n#include "%s"\n' "$name" "$file" >"$name.c"
        KERNELS+=(--kernel "$name.c")
    done
}

# defined NAME FILE MACRO...: writes NAME.c, which is that file of tests/kernels/ with each
# "MACRO value" defined.
defined() {
    printf '#define %s\n' "${@:3}" DEFINED >"$1.c"
    printf '#include "%s"\n' "$ROOT/tests/kernels/$2" >>"$1.c"
}

# verdict_is VARIANT STATUS PATTERN: its last result in report.json is that failure.
verdict_is() {
    holds "[.results[] | select(.variant == \"$1\")] | last | debug
           | .status == \"$2\" and (.reason | test(\"$3\")) and .seconds == null
             and .speedup == null and .reproduce != null" report.json
}

# A sanitized binary is several times slower, so the longest sweeps take one case in so many.
THINNING=1
[[ -z ${SANITIZED-} ]] || THINNING=7
export THINNING

# selects JSON ARGUMENT...: those arguments choose the problems in the JSON list.
selects() {
    local expected=$1
    shift
    run -0 --separate-stderr tbench check "$@" --variant naive --json
    holds "[.results[].problem | sub(\" dtype=f32\"; \"\") | sub(\"^[a-z]+ \"; \"\")] | debug == $expected"
}
