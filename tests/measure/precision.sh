#!/usr/bin/env bash
# precision.sh TBENCH RUNS OPTION...: races `fast` against itself so many times with --precision 1%.
set -euo pipefail
for seed in $(seq "$2"); do
    "$1" matmul --variant fast,fast --precision 1% --seed "$seed" --json "${@:3}" 2>/dev/null
done | jq -rs 'map(.results[1]) | map(.speedup) as $ratios | ($ratios | add / length) as $mean
    | "\(length) runs of \(.[0].size): the ratio has a mean of \($mean) and a standard deviation of "
      + "\($ratios | map(pow(. - $mean; 2)) | add / (length - 1) | sqrt). Its interval excludes 1 in "
      + "\(map(select(.speedup_low > 1 or .speedup_high < 1)) | length), and the budget ran out in "
      + "\(map(select(.stopped_by == "budget")) | length)."'
