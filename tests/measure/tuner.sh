#!/usr/bin/env bash
# How near the tuner comes in 60 s to the best of examples/blocked.c's 2,250 points, and how near
# random search comes with as many tries. It takes about 25 minutes.
set -euo pipefail
tbench=$(realpath "$1")
kernel=$(realpath "$(dirname "$0")/../../examples/blocked.c")
cd "$(mktemp -d)"
trap 'rm -r "$PWD"' EXIT

tune() {
    "$tbench" tune matmul --kernel "$kernel" -D MR=1..4+1,6,8 -D NR=8,16..64+16 -D KC=16..256 \
        -D MC=8..128 -D UNROLL=1,2,4 --json "$@" 2>/dev/null
}

kernels=()
enter() {
    kernels+=(--kernel "'$kernel' name=$1 flags='-D${2// / -D}'")
}

tune --budget 1h >all.json
jq -r '.tuning[0] | "The whole space: \(.tried) of \(.space) tried, and the best is \(.params)"' all.json
enter best "$(jq -r '.tuning[0].params' all.json)"
for seed in {1..10}; do
    start=$SECONDS
    tune --budget 60s --seed "$seed" >run.json
    tries=$(jq '.tuning[0].tried' run.json)
    echo "Run $seed: $tries tries in $((SECONDS - start)) s"
    enter "tuner-$seed" "$(jq -r '.tuning[0].params' run.json)"
    # Random search reads its speeds from the exhaustive run.
    jq -r '.tuning[0].points[] | "\(.speedup) \(.params)"' all.json | shuf -n "$tries" | sort -rn >drawn
    enter "random-$seed" "$(head -n 1 drawn | cut -d ' ' -f 2-)"
done

"$tbench" matmul "${kernels[@]}" --precision 1% --budget 100s --json 2>/dev/null | jq -r '
    (.results | map(.speedup) | max) as $top
    | .results | group_by(.variant | split("-")[0])[] | map(.speedup / $top * 1000 | round / 1000) as $shares
    | "\(.[0].variant | split("-")[0]), as shares of the fastest in one race: \($shares | sort | join(" "))"'
