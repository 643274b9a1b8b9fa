# What happens around a run: signals, full disks and closed pipes.
load common

eventually() {
    for _ in $(seq 400); do
        "$@" >/dev/null 2>&1 && return
        sleep 0.05
    done
    return 1
}

# meanwhile COMMAND...: it succeeds eventually, and at the latest just after RUN has ended.
meanwhile() {
    eventually succeeds_or_run_is_gone "$@" && [[ -z $too_late ]]
}

succeeds_or_run_is_gone() {
    too_late=
    "$@" && return
    is_gone "$RUN" || return
    "$@" || too_late=1
}

# ends_with STATUS: waits for RUN, which exits with that status.
ends_with() {
    local code=0
    wait "$RUN" || code=$?
    RUN=
    echo "exit $code"
    ((code == $1))
}

teardown() {
    [[ -z ${RUN-} ]] || kill -KILL "$RUN" 2>/dev/null || true
}

has_worker() {
    [[ $(pgrep -c -P "$RUN") -ge ${1:-1} ]]
}

# For a run in which only the first problem has two workers at once. One that was about to end
# anyway goes unnoticed, so this is repeated until the report has that problem's results.
kill_a_pair_of_workers() {
    ! has_worker 2 || pkill -KILL -P "$RUN"
    holds '.results | length >= 2' report.json
}

# Bit 14 of the mask of caught signals is SIGTERM's.
waits_with_handler() {
    local state caught
    read -r state caught < <(ps -o stat=,caught= -p "$RUN") && [[ $state == S* ]] && ((0x$caught >> 14 & 1))
}

is_gone() {
    [[ $(ps -o stat= -p "$1") != [^Z]* ]]
}

# Leaves RUN in the middle of its second problem, which lasts a minute.
start_long_run() {
    echo '{"runs": [{"op": "matmul", "size": 8, "time": 0.01}, {"op": "matmul", "size": 9, "time": 30}]}' >suite.json
    "$TBENCH" run suite.json --variant naive,fast -o report.json >table 3>&- &
    RUN=$!
    meanwhile holds '.results | length == 2' report.json
    meanwhile has_worker 2
}

@test "Ctrl-C, SIGTERM and kill -9 leave a report of what was finished, and no worker" {
    for ending in INT:130 TERM:130 KILL:137; do
        rm -f report.json
        start_long_run
        workers=$(pgrep -P "$RUN")
        kill -s "${ending%:*}" "$RUN"
        ends_with "${ending#*:}"
        holds '.run.complete == false and [.results[].size] == ["8x8x8", "8x8x8"]' report.json
        for worker in $workers; do eventually is_gone "$worker"; done
    done
}

@test "an interruption before the first result leaves the earlier report" {
    echo earlier >report.json
    setsid "$TBENCH" matmul --variant naive --time 60 -o report.json 3>&- &
    RUN=$!
    meanwhile has_worker
    kill -INT -- "-$RUN" # the whole process group, as a terminal does
    ends_with 130
    [[ $(cat report.json) == earlier ]]
}

@test "being suspended trips no deadline" {
    "$TBENCH" matmul --variant naive,fast --size 16 --time 0.5 --timeout 0.6 -o report.json 3>&- &
    RUN=$!
    meanwhile has_worker 2
    mapfile -t workers < <(pgrep -P "$RUN")
    kill -STOP "$RUN" "${workers[@]}" || true
    sleep 1.5
    kill -CONT "${workers[@]}" "$RUN" || true
    ends_with 0
    holds '[.results[].status] == ["ok", "ok"]' report.json
}

@test "being suspended in a timed call spoils no sample" {
    passes add --kernel "$ROOT/tests/kernels/suspends.c" --size 8 --time 0.3 --timeout 0.6
    [[ -e suspended ]]
    holds '.results[0].samples | length > 0 and max < 0.8'
}

@test "a worker killed from outside is a result, and the run goes on" {
    echo '{"runs": [{"op": "matmul", "size": 16, "variant": ["naive", "unroll"], "time": 30},
                    {"op": "matmul", "size": 17, "variant": "naive", "time": 0.01}]}' >suite.json
    "$TBENCH" run suite.json -o report.json 3>&- &
    RUN=$!
    meanwhile kill_a_pair_of_workers
    ends_with 1
    holds '.run.complete and [.results[].status] == ["crashed", "crashed", "ok"]
           and (.results[0].reason | test("SIGKILL"))' report.json
}

@test "a full disk keeps the old file whole, and the results still reach standard output" {
    run -2 --separate-stderr bash -c "ulimit -f 3; '$TBENCH' check matmul --size 1..20+1 \
        --variant naive -o report.json --json"
    # shellcheck disable=SC2154 # `run` sets it
    [[ $stderr == *'cannot write report.json'* && $(ls -A) != *.tbench-* ]]
    holds '.results | length == 20'
    holds '.run.complete == false' report.json
    run -2 bash -c "'$TBENCH' check add --size 1 --variant naive >/dev/full"
    [[ $output == *'No space left'* ]]
}

@test "a closed pipe does no harm" {
    run -0 bash -o pipefail -c "'$TBENCH' check add --variant naive --json -o report.json | true"
    [[ -z $output ]]
    holds '.run.complete' report.json
}

@test "a terminal gets colour and a progress line, unless NO_COLOR is set" {
    run -0 env -u NO_COLOR TERM=xterm script -qec "'$TBENCH' matmul --variant naive --size 8 --time 1.2" /dev/null
    [[ $output == *$'\e['*m* && $output == *'% in 0:0'*', naive: matmul 8x8x8'* ]]
    run -0 env NO_COLOR=1 TERM=xterm script -qec "'$TBENCH' check matmul --variant naive --size 8" /dev/null
    [[ $output == *naive*ok* && $output != *$'\e['[0-9]* ]]
}

is_empty() {
    [[ -z $(ls -A "$1") ]]
}

@test "a signal during compiling leaves no compiler and no file" {
    mkdir scratch
    tbench template add >mine.c
    # Like gcc, it has a child and a temporary file.
    cat >slow-cc <<'END'
#!/bin/sh
case "$*" in *-shared*) mktemp && sh -c 'echo $$ >compiler; exec sleep 100' ;; esac
cc "$@"
END
    chmod +x slow-cc
    for signal in TERM KILL; do
        rm -f compiler
        TMPDIR=$PWD/scratch "$TBENCH" add --kernel mine.c --cc "$PWD/slow-cc" 3>&- &
        RUN=$!
        meanwhile test -s compiler
        kill "-$signal" "$RUN"
        wait "$RUN" || true
        eventually is_gone "$(cat compiler)"
        eventually is_empty scratch
    done
}

@test "a destructor that hangs is cut short, and escape codes do not reach the terminal" {
    cat >odd.c <<'END'
#include <stdio.h>
#include <unistd.h>
#warning ESCAPE[31mcompiled
__attribute__((constructor)) static void begin(void) { printf("\033]0;title\007\033[2J\xc2\x9b" "hello\tthere\n"); }
__attribute__((destructor)) static void end(void) { usleep(700000); fclose(fopen("outlived", "w")); pause(); }
void add(size_t n, const float *x, const float *y, float *out) { while (n--) out[n] = x[n] + y[n]; }
END
    sed -i 's/ESCAPE/\x1b/' odd.c
    passes check add --size 4 --kernel odd.c
    # shellcheck disable=SC2154 # `run` sets it
    [[ $stderr == *compiled*$'hello\tthere'* && $stderr != *[$'\e\a']* && $stderr != *$'\xc2\x9b'* ]]
    [[ ! -e outlived ]]
}

@test "an ignored SIGCHLD and closed descriptors change no verdict" {
    echo 'void add(' >broken.c
    run -1 env --ignore-signal=CHLD "$TBENCH" check add --size 4 --kernel broken.c -o report.json
    holds '.results[0].reason | test("error: expected")' report.json
    tbench check add --size 4 --variant naive -o report.json <&- 2>&-
    holds '.results[0].status == "ok"' report.json
}

@test "an interrupt ends the wait for a file of shapes" {
    mkfifo shapes
    "$TBENCH" add --shapes shapes 3>&- &
    RUN=$!
    meanwhile waits_with_handler
    kill -TERM "$RUN"
    eventually is_gone "$RUN"
    ends_with 130
}
