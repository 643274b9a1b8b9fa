#!/usr/bin/env bats
# The device variants, without a GPU: OpenCL on PoCL and oclgrind, CUDA on NVRTC and a fake driver.
# shellcheck disable=SC2154 # `run` sets $output and $status
load common

# use_opencl LIBRARY: makes it the only OpenCL driver.
use_opencl() {
    mkdir -p drivers
    echo "$1" >drivers/only.icd
    export OCL_ICD_VENDORS=$PWD/drivers
}

use_pocl() {
    [[ -f /etc/OpenCL/vendors/pocl.icd ]] || missing pocl-opencl-icd
    use_opencl "$(cat /etc/OpenCL/vendors/pocl.icd)"
}

# oclgrind is given a GPU's tilings. It reports on standard error, and never fails a call.
use_oclgrind() {
    [[ -z ${SANITIZED-} ]] || skip "oclgrind checks the kernels, and the sanitizers would only slow it"
    [[ -f /usr/lib/oclgrind/liboclgrind-rt-icd.so ]] || missing oclgrind
    use_opencl /usr/lib/oclgrind/liboclgrind-rt-icd.so
    export OCLGRIND_DATA_RACES=1 OCLGRIND_MAX_ERRORS=3 TBENCH_NO_MARGINS=1
}
COMPLAINT='Invalid (read|write)|data race|divergence|[Uu]naligned'

use_fake_cuda() {
    has_library nvrtc || missing "NVRTC, or put the folder that .ci/nvrtc prints on LD_LIBRARY_PATH"
    cc -shared -fPIC -o libcuda.so.1 "$ROOT/tests/fixtures/fake_cuda.c"
    export LD_LIBRARY_PATH=$PWD${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

# all_right ARGUMENT...: `tbench check` runs every problem, and no checker complains.
all_right() {
    passes check "$@"
    [[ ! $stderr =~ $COMPLAINT ]]
}

# all_launch ARGUMENT...: the fake driver computes nothing, so a kernel that has been built, loaded
# and launched is wrong. One that does not build is an error.
all_launch() {
    run -1 --separate-stderr tbench check "$@" --json
    jq -r '.results[] | select(.status != "wrong") | [.problem, .variant, .reason] | @tsv' <<<"$output"
    holds '.results | length > 0 and all(.status == "wrong" and (.impl | test("Fake GPU.*sm_90")))'
}

@test "without a driver, a device variant says what to install" {
    use_opencl libno-such-driver.so
    run -2 --separate-stderr tbench matmul --size 8 --variant naive,opencl,clblast --time 0.01 --json
    holds '.results[1:] | length == 2 and
        all(.status == "unavailable" and .seconds == null and (.reason | test("pocl-opencl-icd")))'
    run tbench add --variant opencl
    [[ $status -eq 2 && $output == *pocl-opencl-icd* ]]
}

@test "without NVIDIA's driver, so do cuda and cublas" {
    [[ ! -e /dev/nvidiactl ]] || skip "this machine has NVIDIA's driver"
    run -2 --separate-stderr tbench check matmul --size 8 --variant naive,cuda,cublas --json
    holds '.results[1:] | length == 2 and all(.status == "unavailable" and (.reason | test("CUDA|NVIDIA")))'
}

@test "a result on a device has its name, its ceilings, and building and copying apart" {
    use_pocl
    run -0 --separate-stderr tbench add --size 100000 --variant opencl --time 0.02 --json
    holds '.machine.devices[0] | .api == "opencl" and (.gpu | not) and .gflops > 0 and .gbps > 0'
    # shellcheck disable=SC2016 # $name is jq's
    holds '.machine.devices[0].name as $name | .results[0] | (.impl | startswith($name)) and
        .setup_seconds > 0 and .transfer_seconds > 0 and .efficiency > 0'
    run tbench add --variant opencl --device 1
    [[ $status -eq 2 && $output == *'no OpenCL device 1; the last is 0'* ]]
}

# Each type costs PoCL a build of a second or so, which `tbench check --variant opencl` pays for all.
@test "the products are right on PoCL" {
    [[ -z ${SANITIZED-} ]] || skip 'all the time goes to PoCL, which is not sanitized'
    use_pocl
    all_right matmul --variant opencl-naive,opencl --size 1,2x1x3x4:3x4x5,130x67x259 --layout c,f
    all_right matmul --variant opencl-naive,opencl --size 3x5x7x9 --layout flip:step
    all_right dense --variant opencl-naive,opencl-unfused,opencl --size 67x131x70 \
        --addend full --act relu --dtype f16 --layout c,flip:f:step:f:step
    all_right dense --variant opencl --size 144x64x384 --addend row,scalar
}

@test "add, sum and pairwise are right on PoCL" {
    [[ -z ${SANITIZED-} ]] || skip 'all the time goes to PoCL, which is not sanitized'
    use_pocl
    all_right add --variant opencl --size scalar,4099,35x64:64,3x1x9:5x1 --dtype f32,f64:f16:bf16 \
        --layout c,f:flip:step
    all_right sum --variant opencl-local,opencl --size 35x19 --count 23,1024 --dtype f32,i8 \
        --accumulate
    all_right pairwise --variant opencl --size 1001 --dtype i8,i64 --eps 2 --falsy -1 \
        --pred lt,close,xor,abs-ge,isnan
    all_right pairwise --variant opencl --size 1001 --eps 2 --falsy -1 \
        --pred eq,ne,lt,le,gt,ge,close,far,and,or,xor,abs-lt,abs-le,abs-gt,abs-ge,isinf,isnan,finite,nonfinite
}

@test "a partial tile is not stored whole when the group's first rows are inside" {
    use_pocl
    all_right matmul --variant opencl --size 100x128x64,64x72x64
}

@test "clblast is right by rows and by columns, and refuses gaps" {
    [[ -z ${SANITIZED-} ]] || skip 'all the time goes to PoCL, which is not sanitized'
    use_pocl
    has_library clblast || missing libclblast-dev
    all_right matmul --variant clblast --size 5x7x9 --layout c,f
    run tbench check matmul --variant clblast --size 5 --layout step
    [[ $status -eq 2 && $output == *'unbroken rows or columns'* ]]
}

@test "--dump saves the composed source: one kernel when fused, and four when not" {
    use_pocl
    all_right dense --variant opencl,opencl-unfused --size 8 --addend full --act relu --dtype f16 \
        --dump out
    [[ $(grep -c '^KERNEL ' out/0/opencl.cl) -eq 1 ]]
    [[ $(grep -c '^KERNEL ' out/0/opencl-unfused.cl) -eq 4 ]]
}

@test "a tiling that cannot be is unsupported, with the reason" {
    use_oclgrind
    while read -r param reason; do
        run tbench check matmul --size 8 --variant opencl --param "$param"
        [[ $status -eq 2 && $output == *"$reason"* ]]
    done <<<"item_m=5 does not divide
tile_k=256 bytes of local memory
slices=3 3 slices"
}

@test "oclgrind finds no race or stray access in the products" {
    use_oclgrind
    all_right matmul --variant opencl,opencl-naive --size 5x7x9,2x4x4x36,1x37x8 --layout c,f
    all_right dense --variant opencl,opencl-unfused --size 5x8x12 --addend full --act relu \
        --dtype f16 --layout c,step:flip:c:f:c
    for tiling in 16,16,8,8,8,1,2 6,20,5,3,5,1,2 8,8,24,2,4,3,2 8,16,8,4,8,1,1; do
        IFS=, read -r tile_m tile_n tile_k item_m item_n slices stages <<<"$tiling"
        all_right matmul --variant opencl --size 9x12x28,7x5x11 --param "tile_m=$tile_m" \
            --param "tile_n=$tile_n" --param "tile_k=$tile_k" --param "item_m=$item_m" \
            --param "item_n=$item_n" --param "slices=$slices" --param "stages=$stages"
    done
}

@test "oclgrind finds none in add, sum and pairwise" {
    use_oclgrind
    all_right add --variant opencl --size 67,5x12:12,3x4x9:3x1x9 --layout c,c:f,flip:step --dtype f16
    # oclgrind 21.10 lacks some of LLVM's intrinsics, and gets the optimised comparisons wrong.
    OCLGRIND_BUILD_OPTIONS='-cl-opt-disable -Dalways_inline=' \
        all_right pairwise --variant opencl --size 67,5x16:5x1 --layout c,f:c --dtype i8,f32 --pred lt
    all_right sum --variant opencl,opencl-local --size 23 --count 3,37 --dtype bf16 --accumulate
}

@test "oclgrind does find a missing barrier, and a read past the edge" {
    use_oclgrind
    OCLGRIND_BUILD_OPTIONS='-Dbarrier(fence)=' run -1 tbench check matmul --variant opencl --size 5x7x9
    [[ $output =~ $COMPLAINT && $output == *'data race'* ]]
    # The clamp to the last row is a min(). Rows beyond it are never stored, so only this shows it.
    OCLGRIND_BUILD_OPTIONS='-Dmin(x,y)=(x)' run -0 tbench check matmul --variant opencl --size 5x7x9
    [[ $output =~ $COMPLAINT && $output == *'Invalid read'* ]]
}

@test "a write to a buffer's margin is wrong, and names the operand" {
    use_fake_cuda
    while read -r argument offset place; do
        SPOIL_ARGUMENT=$argument SPOIL_OFFSET=$offset \
            run -1 --separate-stderr tbench check add --size 5 --variant cuda --json
        holds ".results[0] | .status == \"wrong\" and (.reason | contains(\"$place\"))"
    done <<<"0 4095 before the start of the output
0 -4096 past the end of the output
2 -1 past the end of input 1"
}

@test "every component, in every type, compiles for sm_90" {
    [[ -z ${SANITIZED-} ]] || skip 'all the time goes to NVRTC, which is not sanitized'
    use_fake_cuda
    local floats=f32,f64,f16,bf16
    all_launch dense --variant cuda-naive,cuda-unfused,cuda --size 16 --addend full --act relu
    all_launch dense --variant cuda --size 16 --dtype f64,f16,bf16
    all_launch matmul --variant cuda --size 2048x2048x8,1024x1024x64,704x704x64,512x512x256 \
        --size 352x352x256,144x64x384,1x4096x512,4096x1x512
    holds '[.results[].impl] | unique | length == 8' # each of the tilings
    all_launch matmul --variant cuda,cuda-naive --size 17 --layout c,f
    all_launch matmul --variant cuda --size 16 --param stages=1
    all_launch add --variant cuda --size 64 --dtype "$floats,f16:f64:bf16" --layout c,step
    all_launch sum --variant cuda,cuda-local --size 64 --count 3,40 --dtype "$floats,i8,u8,i32"
    all_launch pairwise --variant cuda --size 64 --pred close \
        --dtype "$floats,bool,i8,u8,i16,u16,i32,u32,i64,u64"
    all_launch qmatmul --variant cuda --size 3x5x256 --dtype q8_0,q4_0,q4_k,q6_k
}

@test "a GPU that is newer than NVRTC gets PTX, and an older one is left out of a default run" {
    use_fake_cuda
    FAKE_SM=990 FAKE_PTX=1 run -1 --separate-stderr tbench check add --size 5 --variant cuda --json
    holds '.results[0] | .status == "wrong" and (.impl | test("sm_990"))' # so it was launched
    FAKE_SM=20 run -2 tbench check add --size 5 --variant cuda
    [[ $output == *'cuda is unavailable: NVRTC'*'cannot compile for sm_20'* ]]
    FAKE_DRIVER=10020 run -2 tbench check add --size 5 --variant cuda
    [[ $output == *'too new for this driver'* ]]
    FAKE_SM=20 passes check add --size 5 --threads 1
}

@test "NVRTC is found where pip puts it, if the one on the path does not suit the GPU" {
    use_fake_cuda
    local folder=venv/lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib
    mkdir -p "$folder"
    echo 'int builtins;' | cc -shared -fPIC -xc -Wl,-soname,libnvrtc-builtins.so.11.9 -o "$folder/libnvrtc-builtins.so.11.9" -
    cc -shared -fPIC -o "$folder/libnvrtc.so.11.2" "$ROOT/tests/fixtures/fake_nvrtc.c" -ldl
    FAKE_SM=20 VIRTUAL_ENV=$PWD/venv run -1 --separate-stderr tbench check add --size 5 --variant cuda --json
    holds '.results[0].status == "wrong"'
}

@test "a user's .cl needs no host code, and is rated against the device" {
    use_pocl
    passes matmul --kernel "$ROOT/examples/tiled.cl" -D TILE=4,8 --size 37x29x41 --time 0.01
    # shellcheck disable=SC2016 # $name is jq's
    holds '.machine.devices[0].name as $name | .results | map(.params) == ["TILE=4", "TILE=8"]
           and all(.device == $name and .efficiency > 0 and .transfer_seconds > 0) and (.[0].impl | test("8x10x1 groups of 4x4x1"))'
}

@test "a .cl is guarded, can add into its output, and hears what is wrong with its parameters" {
    use_pocl
    echo '__kernel void axpy(__global float *out, __global const float *x, __global const float *y, float by, ulong n)
          { size_t i = get_global_id(0); if (i < n) out[i] += by * x[i] + y[i]; }' >k.cl
    local check=(check add --size 37 --kernel k.cl --grid '(n + 7) / 8' --block 8 --values both)
    echo '__kernel void add(int n, __global float *x, __global float *y, __global float *out)
          { size_t i = get_global_id(0); out[i] = x[i] + y[i]; }' >unguarded.cl
    run -1 tbench "${check[@]}" --kernel unguarded.cl
    [[ $output == *'past the end of the output'* && $output == *"no __kernel 'add'"* ]]
    run -1 tbench "${check[@]}" --function axpy
    [[ $output == *'takes 5 arguments, not 4'* ]]
    run -1 tbench "${check[@]}" --call 'axpy(out, x, y, 1, n)'
    [[ $output == *'is nan'* ]]
    passes "${check[@]}" --call 'axpy(out, x, y, 1, n)' --output added --tolerance 1e-6
    refused 'grid=' add --kernel k.cl
}

@test "oclgrind finds nothing in the example, and runs an op file's kernel with two outputs" {
    use_oclgrind
    all_right matmul --kernel "$ROOT/examples/tiled.cl" -D TILE=4 --size 5x7x9
    echo 'void split(int n, float by, const short x[n], float y[n], int z[n])
          { while (n--) y[n] = by * x[n], z[n] = x[n] + 1; }' >split.c
    echo '__kernel void split(int n, float by, __global short *x, __global float *y, __global int *z)
          { int i = get_global_id(0); y[i] = by * x[i], z[i] = x[i] + STEP; }' >split.cl
    all_right split.c --set by=3 --size 9 --kernel 'split.cl grid=n flags=-DSTEP=1'
    run -1 tbench check split.c --set by=3 --size 9 --kernel 'split.cl grid=n flags=-DSTEP=2'
    [[ $output == *'z[0] is'* ]]
}

@test "a user's .cu compiles with templates, launch bounds and the usual headers" {
    use_fake_cuda
    printf '%s\n' '#include <cstdio>' '#include <cuda_runtime.h>' \
        'template <int T> __global__ void __launch_bounds__(T) plus(int n, const float *x, const float *y, float *out)' \
        '{ __shared__ float s[T]; uint i = blockIdx.x * T + threadIdx.x; s[i % T] = x[i]; if (i < n) out[i] = s[i % T] + y[i]; }' >k.cu
    all_launch add --size 99 --kernel 'k.cu call="plus<N>(n, x, y, out)" grid=(n+N-1)/N block=N output=added' -D N=32,64
    run -1 tbench check add --size 99 --kernel 'k.cu grid=1'
    [[ $output == *'does not build'*add* ]]
}

@test "a user's .cu finds the headers of NVRTC's toolkit, and grid= still sees its macros" {
    use_fake_cuda
    mkdir -p kit/lib kit/include
    local folders=("${LD_LIBRARY_PATH//:/ }" "$(ldconfig -p | sed -n 's|.* => \(.*\)/libnvrtc.*|\1|p')")
    # shellcheck disable=SC2068 # each holds several folders
    find -H ${folders[@]} -maxdepth 1 -name 'libnvrtc*.so*' -exec ln -sf -t kit/lib {} +
    echo 'typedef long long int64_t; __device__ float from_the_kit();' >kit/include/cuda_fp16.h
    printf '%s\n' '#include <climits>' '#include <cuda_fp16.h>' '#define N 32' \
        '__global__ void add(int n, float *x, float *y, float *out) { *out = sizeof from_the_kit() + INT_MAX; }' >k.cu
    LD_LIBRARY_PATH=$PWD/kit/lib:$LD_LIBRARY_PATH all_launch add --size 99 --kernel 'k.cu grid=(n+N-1)/N block=N'
}

@test "a full-form kernel on a device of its own is rated against that" {
    passes add --kernel "$ROOT/tests/kernels/own_device.c" --size 999 --time 0.01
    holds '.results[0] | .device == "Abacus" and (.efficiency / .gbps * 1e6 - 1 | fabs) < 1e-6'
}

@test "variants take turns on a device that has room for only one, when timed and when tuned" {
    local kernel=(--kernel "$ROOT/tests/kernels/own_device.c" -D 'EXCLUSIVE=1,2,3' --size 999 --time 0.02)
    passes add "${kernel[@]}" --variant naive
    holds '(.results | length == 4 and all(.speedup > 0 and (.samples | length) > 3))
           and (.warnings | any(test("cannot share the device")))'
    passes tune add "${kernel[@]}" --budget 20s
    holds '.tuning[0].points | length == 3 and all(.speedup > 0)'
}
