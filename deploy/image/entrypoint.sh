#!/bin/sh
# Runs a command with the Numba kernels that were compiled when the image was built.
set -eu

# Numba uses a compiled kernel only on the CPU that it was compiled for, so this names a family.
if ld.so --help | grep -q 'x86-64-v3 (supported'; then
    export NUMBA_CPU_NAME=x86-64-v3 NUMBA_CPU_FEATURES=
else
    export NUMBA_CPU_NAME=generic
fi

# It also passes over a cache that it cannot write to. The one there may be an older image's.
export NUMBA_CACHE_DIR="${TMPDIR:-/tmp}/kernels"
rm -rf "$NUMBA_CACHE_DIR"
cp -R "$(dirname "$0")/kernels" "$NUMBA_CACHE_DIR"

exec "$@"
