#!/usr/bin/env bash
# How well the method tells small differences on this machine: a 256^3 kernel against a copy of
# itself, and against one with 3% more work. Usage: noise.sh TBENCH [RUNS]
set -euo pipefail
tbench=$(realpath "$1")
runs=${2:-20}
example=$(realpath "$(dirname "$0")/../../examples/short_form.c")
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"

# The same machine code in both, but for the number of rows that it works out a second time.
for rows in 0 8; do
    cat >"redo$rows.c" <<END
#define matmul __attribute__((noinline, noclone, aligned(64))) multiply
#include "$example"
#undef matmul
static volatile const size_t rows = $rows;
void matmul(size_t m, size_t n, size_t k, const float *a, const float *b, float *c)
{
    multiply(m, n, k, a, b, c);
    multiply(rows, n, k, a, b, c);
}
END
done
cp redo0.c copy.c

race() {
    for seed in $(seq "$runs"); do
        "$tbench" matmul --size 256 --time 0.3 --seed "$seed" --kernel redo0.c --kernel "$2" \
            --json 2>/dev/null
    done | jq -rs --arg title "$1" '
        map(.results[1]) | (map(.speedup) | add / length) as $mean
        | (map(pow(.speedup - $mean; 2)) | add / (length - 1) | sqrt) as $deviation
        | "\($title): mean ratio \($mean * 1e4 | round / 1e4), "
          + "standard deviation \($deviation * 1e4 | round / 100)%, "
          + "median half-width \(map(.speedup_high - .speedup_low) | sort | .[length / 2 | floor] * 5e3 | round / 100)%, "
          + "interval excludes 1 in \(map(select(.speedup_high < 1 or .speedup_low > 1)) | length) of \(length)"'
}

race 'against a copy' copy.c
race 'against 3.1% more work' redo8.c
