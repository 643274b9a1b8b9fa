# Shared by the command-line tests: `load common`.
bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
TBENCH=${TBENCH:-$ROOT/build/tbench}
# The distribution's own Python is the one that sees its NumPy and matplotlib.
PYTHON=${PYTHON:-/usr/bin/python3}

# Each test starts in an empty folder of its own.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

tbench() {
    "$TBENCH" "$@"
}

# holds FILTER [FILE]: the jq filter is true of FILE, or else of the last `run`'s output.
holds() {
    jq -e "$1" "${2:-/dev/stdin}" <<<"${output-}" >/dev/null || {
        echo "does not hold: $1"
        return 1
    }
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

# matmuls NAME...: writes NAME.c for each of these kernels of tests/kernels/matmuls.c, and sets
# KERNELS to the options that run them.
matmuls() {
    KERNELS=(--cflags -O1)
    for name; do
        printf '#define KERNEL %s\n#include "%s"\n' "$name" "$ROOT/tests/kernels/matmuls.c" >"$name.c"
        KERNELS+=(--kernel "$name.c")
    done
}

# A sanitized binary is several times slower, so the longest sweeps take one case in so many.
THINNING=1
[[ -z ${SANITIZED-} ]] || THINNING=7
export THINNING
