#!/usr/bin/env bash
# The time and memory that `tbench compare` needs for 100 reports of 1,000 results each.
# Usage: compare_scale.sh TBENCH [SAMPLES_PER_RESULT]
set -euo pipefail

tbench=$1 samples=${2:-300}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

python3 "$(dirname "$0")/../cli/made_up_report.py" --variants 10 --sizes 100 --samples "$samples" |
    "$tbench" report /dev/stdin --json >"$work/template"
for node in {100..199}; do
    sed "s/\"alpha\"/\"node$node\"/" "$work/template" >"$work/$node.json"
done
echo "$(du -ch "$work"/*.json | tail -n 1 | cut -f 1) of JSON, $samples samples in each result"

python3 - "$tbench" compare "$work"/*.json <<'EOF'
import resource, subprocess, sys, time
start = time.monotonic()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
seconds = time.monotonic() - start
used = resource.getrusage(resource.RUSAGE_CHILDREN)
mebibytes = used.ru_maxrss / 1024
print(f"{seconds:.1f} s (target 20), {mebibytes:.0f} MiB (target 1024), "
      f"{used.ru_utime + used.ru_stime:.1f} s of CPU time")
sys.exit(seconds > 20 or mebibytes > 1024)
EOF
