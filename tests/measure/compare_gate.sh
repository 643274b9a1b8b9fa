#!/usr/bin/env bash
# How often `tbench compare --fail-slower 5%` trips on identical reruns, and on a real doubling.
# Usage: compare_gate.sh TBENCH [PAIRS [BUSY_LOOPS]]
# The reports are kept in $KEEP, if that names a folder.
set -euo pipefail

tbench=$1 pairs=${2:-20} loops=${3:-0}
work=$(mktemp -d)
reports=${KEEP:-$work}
trap 'jobs -p | xargs -r kill; rm -rf "$work"' EXIT

# One kernel under one name, built to do its work once and twice.
cat >"$work/mine.c" <<'EOF'
#include <string.h>
static __attribute__((noinline)) void multiply(size_t m, size_t n, size_t k, const float *a,
                                               const float *b, float *restrict c)
{
    memset(c, 0, m * n * sizeof *c);
    for (size_t i = 0; i < m; i++)
        for (size_t p = 0; p < k; p++)
            for (size_t j = 0; j < n; j++)
                c[i * n + j] += a[i * k + p] * b[p * n + j];
}
void matmul(size_t m, size_t n, size_t k, const float *a, const float *b, float *c)
{
    for (volatile int pass = 0; pass < PASSES; pass++)
        multiply(m, n, k, a, b, c);
}
EOF
for passes in 1 2; do
    mkdir "$work/$passes"
    "${CC:-cc}" -O3 -march=native -shared -fPIC -DPASSES=$passes "$work/mine.c" -o "$work/$passes/mine.so"
done

# measure PASSES NAME
measure() {
    "$tbench" matmul --size 64,192 --kernel "$work/$1/mine.so" --variant naive,fast \
        --time "${TIME:-0.1}" -o "$reports/$2.json" >/dev/null 2>"$work/log" || {
        cat "$work/log"
        exit 2
    }
}

# trips OLD NEW: prints 1 or 0.
trips() {
    local status=0
    "$tbench" compare "$reports/$1.json" "$reports/$2.json" --fail-slower 5% >/dev/null || status=$?
    [[ $status -eq 0 || $status -eq 3 ]] && echo $((status == 3))
}

for ((loop = 0; loop < loops; loop++)); do
    while :; do :; done &
done

false_alarms=0 caught=0
for ((pair = 0; pair < pairs; pair++)); do
    measure 1 "old-$pair"
    measure 1 "same-$pair"
    measure 2 "doubled-$pair"
    alarm=$(trips "old-$pair" "same-$pair")
    catch=$(trips "old-$pair" "doubled-$pair")
    false_alarms=$((false_alarms + alarm)) caught=$((caught + catch))
done
echo "beside $loops busy loops: $false_alarms of $pairs reruns and $caught of $pairs doublings trip"
((20 * false_alarms <= pairs && 20 * caught >= 19 * pairs))
