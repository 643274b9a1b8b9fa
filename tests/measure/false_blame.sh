#!/usr/bin/env bash
# How often a right kernel is blamed on a busy machine: checks and timed runs beside two busy loops.
# Usage: false_blame.sh TBENCH [RUNS]
set -euo pipefail
tbench=$1 runs=${2:-200}
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'kill $(jobs -p); rm -r "$work"' EXIT

"$tbench" header >"$work/tbench.h"
for form in short full; do
    cc -O3 -march=native -fopenmp -shared -fPIC -I"$work" -o "$work/$form.so" "$root/examples/${form}_form.c"
done
cases=(
    "matmul --kernel $work/short.so --size 3"
    "matmul --kernel $work/short.so --size 100x90x80"
    "add --kernel $work/full.so --size 100"
    "add --kernel $work/full.so --size 200000 --threads 2"
    "dense --variant fast --size 48 --threads 2"
)

for _ in 1 2; do
    while :; do :; done &
done
for mode in check time; do
    for ((run = 0; run < runs; run++)); do
        read -ra words <<<"${cases[run % ${#cases[@]}]}"
        [[ $mode == check ]] && words=(check "${words[@]}") || words+=(--time 0.03)
        "$tbench" "${words[@]}" --seed "$run" --json 2>/dev/null || true
    done >"$work/$mode.json"
    jq -rs --arg mode $mode '
        map(select(any(.results[]; .status != "ok" or .caveats != []) or .results == [])) as $blamed
        | map(select(any(.warnings[]; test("seen before")))) as $doubted
        | "\($mode): \($blamed | length) of \(length) runs blamed, \($doubted | length) timed on new inputs",
          ($blamed[].results[] | "  \(.problem): \(.status) \(.reason) \(.caveats)")' "$work/$mode.json"
done
