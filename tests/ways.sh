#!/usr/bin/env bash
# ways.sh TBENCH OP_FILE OPTION...: checks a file of tests/ops/ against itself in each of its ways.
# It prints a line for each way: the op, the way, whether it is right or wrong, and its worst result.
set -euo pipefail
tbench=$1 definition=$(realpath "$2")
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

read -ra ways < <(head -n 1 "$definition" | tr -d '/*')
kernels=()
for way in "${ways[@]}"; do
    printf '#define WAY %s\n#include "%s"\n' "$way" "$definition" >"$folder/$way.c"
    kernels+=(--kernel "$folder/$way.c")
done
"$tbench" check "$definition" "${kernels[@]}" --cflags '-O1 -march=native' "${@:3}" --json \
    >"$folder/report.json" || (($? == 1))
jq -r '.results | group_by(.variant)[] | max_by([.status != "ok", .max_error])
       | [.op, .variant,
          (if .variant | test("REVERSED|INTERLEAVED|APPROXIMATE|REWRITTEN") then "right" else "wrong" end),
          .status, .max_error, .size, .reason] | @tsv' "$folder/report.json"
