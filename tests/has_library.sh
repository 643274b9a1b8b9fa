#!/usr/bin/env bash
# has_library.sh NAME: succeeds if that optional library loads on this machine. It asks the loader,
# so that a tbench that fails to find a library cannot excuse itself from that library's tests.
set -euo pipefail

case $1 in
openblas) sonames=(libopenblas.so{.0,}) ;;
blis) sonames=(libblis.so{.4,}) ;;
mkl) sonames=(libmkl_rt.so{,.3,.2}) ;;
libxsmm) sonames=(libxsmm.so.{1,2}) ;;
onednn) sonames=(libdnnl.so{.3,.2,}) ;;
clblast) sonames=(libclblast.so{.1,}) ;;
nvrtc) sonames=(libnvrtc.so{.13,.12,.11.2,}) ;;
*) echo "has_library.sh: unknown library $1" >&2 && exit 2 ;;
esac

for soname in "${sonames[@]}"; do
    "${PYTHON:-/usr/bin/python3}" -c "import ctypes; ctypes.CDLL('$soname')" 2>/dev/null && exit
done
exit 1
