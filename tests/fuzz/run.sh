#!/usr/bin/env bash
# Seeds a corpus for each parser, and fuzzes it. Usage: run.sh FUZZER TBENCH SECONDS [PARSER...]
set -euo pipefail
fuzzer=$1 tbench=$2 seconds=$3
shift 3
(($#)) || set -- sizes shapes gguf npy suites reports
corpus=$(dirname "$fuzzer")/corpus
mkdir -p "$corpus"/{sizes,shapes,gguf,npy,suites,reports}

number=0
for text in 64 2x3x4x5 '1x2×3:4x3x5' 4..64 1..9+2 'sum 3x4 dtype=i8:f16:u8 scales=1,-.5 accumulate' \
    'dense 2x3x4 addend=row act=relu layout=f:c:step' 'pairwise 9:scalar pred=close eps=2 falsy=1'; do
    number=$((number + 1))
    printf %s "$text" >"$corpus/sizes/$number"
done
printf '# a\r\n2 x 3x4 5x6:6x7_n"b #"\nmb3ic2ih2oc5n"c" --reset --batch=d\n' >"$corpus/shapes/0"
printf 'Title\r\nname;K;m;"N (out)"\r\n"a""b";1.024;2^3;4k\n# M,N\n' >"$corpus/shapes/1"
python3 tests/cli/made_up_model.py "$corpus/gguf/0" header-only
cp configs/*.json "$corpus/suites"
"$tbench" matmul --variant naive,fast --size 2,3 --threads 1,2 --time 0.003 --dump "$corpus/npy" \
    -o "$corpus/reports/0.json" >/dev/null

for parser; do
    echo "Fuzzing $parser for $seconds s"
    PARSER=$parser "$fuzzer" -max_total_time="$seconds" -timeout=60 -verbosity=0 -print_final_stats=1 \
        -artifact_prefix="$corpus/failed-$parser-" "$corpus/$parser"
done
