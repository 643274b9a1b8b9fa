# -o: what it may replace, and the odd places that it may lead to.
load common

QUICK=(--size '4,5,6' --variant naive --time 0.003)

@test "-o never replaces a file that the run reads, however it is reached" {
    printf 'M,N,K\n2,3,4\n' | tee sizes.csv >original
    echo '--batch=sizes.csv' >list
    echo '{"runs": [{"op": "matmul", "shapes": "list"}]}' >suite.json
    ln -s sizes.csv link.csv
    refused 'would overwrite' matmul --shapes list -o sizes.csv
    refused 'would overwrite' run ./suite.json -o link.csv
    refused 'would overwrite' run ./suite.json -o suite.json
    cmp sizes.csv original
    tbench template add >mine.c
    ln -s mine.c mine.json
    refused 'would overwrite' add --kernel mine.c -o mine.json
}

@test "a dangling link is followed, or refused before measuring" {
    mkdir folder
    ln -s made.json folder/link.json
    passes add "${QUICK[@]}" -o folder/link.json
    [[ -L folder/link.json ]]
    holds '.run.complete' folder/made.json
    ln -s absent/made.json lost.json
    refused 'No such file' add "${QUICK[@]}" -o lost.json
}

@test "a FIFO gets one whole report, and one with no reader is refused" {
    mkfifo pipe.json
    timeout 30 cat pipe.json >got.json 3>&- &
    local reader=$!
    passes add "${QUICK[@]}" -o pipe.json || { kill "$reader" && false; }
    wait "$reader"
    holds '.run.complete and (.results | length == 3)' got.json
    refused 'nothing reads from it' add "${QUICK[@]}" -o pipe.json
}

@test "a bind-mounted file is written in place" {
    touch real.json mounted.json
    unshare -rm mount --bind real.json mounted.json || skip 'this machine allows no mount namespace'
    # shellcheck disable=SC2016 # they are the inner shell's
    run -0 unshare -rm sh -c 'mount --bind real.json mounted.json && exec "$@"' sh \
        "$TBENCH" add "${QUICK[@]}" -o mounted.json
    holds '.run.complete and (.results | length == 3)' real.json
    [[ $(ls -A) != *.tbench-* ]]
}
