# What the machine lacks is no kernel's fault: exit 2, with the cause, and no verdict.
# shellcheck disable=SC2154 # `run` sets $stderr
load common

# machine_fails TEXT SETUP ARGUMENT...: after the shell commands in SETUP, tbench blames no variant.
# They run under the command in WITHIN.
WITHIN=(env)
machine_fails() {
    run --separate-stderr "${WITHIN[@]}" bash -c "$2"' && exec "$@"' bash "$TBENCH" "${@:3}" --json
    echo "exit $status: $stderr"
    [[ $status -eq 2 && $stderr == *"$1"* ]]
    [[ -z $output ]] || holds '(.results | all(.status == "ok")) and (.run.complete | not)'
}

use_own_mounts() {
    unshare -rm true 2>/dev/null || skip 'this user cannot have mounts of its own'
    WITHIN=(unshare -rm)
    mkdir small
}

@test "no compiler, or one that cannot build anything" {
    matmuls plain
    machine_fails 'cannot run no-such-compiler' 'export CC=no-such-compiler' check matmul "${KERNELS[@]}"
    machine_fails 'does not work here' 'export CC="cc -nostdinc"' check matmul "${KERNELS[@]}"
}

@test "a TMPDIR that is full, or that forbids code" {
    use_own_mounts
    matmuls plain
    for kilobytes in 4 20 32; do
        machine_fails TMPDIR "mount -t tmpfs -o size=${kilobytes}k none small && export TMPDIR=small" \
            check matmul "${KERNELS[@]}"
    done
    machine_fails noexec 'mount -t tmpfs -o noexec none small && export TMPDIR=small' check matmul "${KERNELS[@]}"
}

@test "no /proc" {
    [[ -z ${SANITIZED-} ]] || skip 'the sanitizers need /proc themselves'
    use_own_mounts
    machine_fails /proc/self/exe 'mount -t tmpfs none /proc' check add --variant naive --size 4
}

@test "too few descriptors, for one worker or for all of a race" {
    machine_fails 'ulimit -n' 'ulimit -n 32' check add --variant naive --size 4
    machine_fails 'ulimit -n' 'ulimit -n 64' matmul --variant tiled --param tile=8..40+1 --size 4 --time 0.01
}

@test "no more threads or processes" {
    [[ -z ${SANITIZED-} ]] || skip 'the sanitizers must be loaded first'
    echo 'int pthread_create(void) { return 11; }' | cc -w -xc -shared -fPIC -o no_threads.so -
    echo '#include <errno.h>
          int fork(void) { errno = EAGAIN; return -1; }' | cc -xc -shared -fPIC -o no_forks.so -
    machine_fails 'cannot start a thread' "export LD_PRELOAD=$PWD/no_threads.so" \
        check matmul --variant openmp --threads 2 --size 64
    machine_fails 'cannot start a process' "export LD_PRELOAD=$PWD/no_forks.so" check add --variant naive --size 4
}

@test "an address limit is the machine's, and small operands fit a modest one" {
    [[ -z ${SANITIZED-} ]] || skip 'the sanitizers need far more addresses'
    machine_fails memory 'ulimit -v 400000' check add --variant naive --size 34100000
    ulimit -v 2097152
    passes check sum --variant naive,fast --count 1024 --size 35
}

@test "a run says when addresses stay random, and which cache its misses are of" {
    [[ -z ${SANITIZED-} ]] || skip "the sanitizers' library must be the first to load"
    setarch -R true || skip 'this machine cannot turn address randomisation off'
    passes add --size 4 --variant naive --time 0.003
    holds '(.warnings | any(test("randomisation")) | not) and (.machine.cache_misses_of | IN("L1", "L2", "last level"))'
    echo 'int personality(unsigned long wanted) { return wanted == 0xffffffff ? 0 : -1; }' |
        cc -shared -fPIC -xc -o container.so -
    LD_PRELOAD=$PWD/container.so passes add --size 4 --variant naive --time 0.003
    holds '.warnings | any(test("address randomisation cannot be turned off"))'
}
