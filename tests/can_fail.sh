#!/usr/bin/env bash
# Runs the command-line tests with /bin/true and with /bin/false for tbench. Each test must call it
# and fail, or be skipped before it has called it. One that is not about tbench is left out by a
# line "# bats test_tags=no-tbench" above it.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# against PROGRAM: prints what is amiss, and then the counts.
against() {
    local program=$1 folder=$work/${1##*/} planned='' failed=0 skipped=0 amiss=0 line number name
    mkdir -p "$folder/called"
    cat >"$folder/tbench" <<END
#!/bin/sh
: >"$folder/called/\$BATS_SUITE_TEST_NUMBER"
exec $program
END
    chmod +x "$folder/tbench"
    TBENCH=$folder/tbench bats --tap --filter-tags '!no-tbench' tests/cli >"$folder/tap" || true

    while IFS= read -r line; do
        [[ $line =~ ^1\.\.([0-9]+)$ ]] && planned=${BASH_REMATCH[1]}
        [[ $line =~ ^(not )?ok\ ([0-9]+)\ (.*) ]] || continue
        number=${BASH_REMATCH[2]} name=${BASH_REMATCH[3]}
        local fault=''
        if [[ $line == not* ]]; then
            failed=$((failed + 1))
            [[ -e $folder/called/$number ]] || fault='fails before it calls tbench'
        elif [[ $name == *' # skip'* ]]; then
            skipped=$((skipped + 1))
            [[ ! -e $folder/called/$number ]] || fault='is skipped after it has called tbench'
        else
            fault=passes
        fi
        [[ -z $fault ]] || { echo "$program: $fault: $name" && amiss=$((amiss + 1)); }
    done <"$folder/tap"

    echo "$program: of ${planned:-no} tests, $failed fail, $skipped are skipped and $amiss are amiss"
    ((amiss == 0 && failed > 0 && failed + skipped == planned))
}

against /bin/true >"$work/true.log" &
with_true=$!
status=0
against /bin/false >"$work/false.log" || status=1
wait "$with_true" || status=1
cat "$work/true.log" "$work/false.log"
exit "$status"
