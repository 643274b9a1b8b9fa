# make install and make dist.
load common

# It takes tbench's folder for a finished build. Beside any other program, make would start a new one.
make_here() {
    [[ $(tbench --version) == 'tbench '[0-9]* && $TBENCH == */tbench ]]
    MAKEFLAGS='' make -s -C "$ROOT" BUILD="$(dirname "$TBENCH")" -o "$TBENCH" "$@"
}

@test "install puts a working binary, header, man page and completion; uninstall takes them" {
    make_here install DESTDIR="$PWD/stage it" PREFIX=/opt
    local prefix="$PWD/stage it/opt"
    TBENCH=$prefix/bin/tbench passes check add --kernel "$ROOT/examples/full_form.c" --size 10
    cmp "$prefix/include/tbench.h" "$ROOT/variants/tbench.h"

    run -0 --separate-stderr groff -man -ww -Tascii -P-cbou "$prefix/share/man/man1/tbench.1"
    # shellcheck disable=SC2154 # `run` sets it
    [[ -z $stderr && $output == *--fail-slower*--scales* ]]

    # shellcheck disable=SC1091 # it has only just been made
    source "$prefix/share/bash-completion/completions/tbench"
    COMP_WORDS=(tbench matmul --variant 'fast,unr') COMP_CWORD=3
    _tbench
    [[ ${COMPREPLY[*]} == fast,unroll ]]
    COMP_WORDS=(tbench sum --sc) COMP_CWORD=2
    _tbench
    [[ ${COMPREPLY[*]} == --scales ]]

    make_here uninstall DESTDIR="$PWD/stage it" PREFIX=/opt
    [[ -z $(find "$prefix" -type f) ]]
}

@test "the archive runs on its own libraries" {
    [[ -z ${SANITIZED-} ]] || skip 'a sanitized build is not for shipping'
    make_here dist
    tar -xf "$(dirname "$TBENCH")"/tbench-*.tar.gz --strip-components=1
    run -0 ldd bin/tbench
    for library in cjson hwloc gomp; do [[ $output == *"$PWD/bin/../lib/lib$library"* ]]; done
    TBENCH=bin/tbench passes check matmul --variant fast,openmp --size 100
}
