#!/bin/sh
# Records tests/recorded/logs, on a GPU: sh benchmarks/gpu/record_logs.sh FOLDER
# Then `python -m benchmarks.gpu.scrub FOLDER/own/* tests/recorded/logs` compresses them.
# FOLDER/foreign has logs of PyTorch's and CUB's kernels, which are for trying and are not kept.
set -u
own=$(realpath "$1")/own foreign=$(realpath "$1")/foreign work=/tmp/sassview
mkdir -p $work "$own" "$foreign" && cp tests/kernels/logged.cu tests/kernels/logged.py $work && cd $work || exit
sanitize() {
    log=$1 && shift
    timeout 50 compute-sanitizer --print-limit 4 "$@" >"$log.log" 2>&1
}
# Shows each command after a prompt, as a terminal does.
debug() {
    log=$1 program=$2 && shift 2
    for command in run "$@"; do set -- "$@" -ex "echo (cuda-gdb) $command\\n" -ex "$command"; done
    while [ "$1" != -ex ]; do shift; done
    timeout 40 cuda-gdb -q -batch "$@" --args $program >"$log.gdb" 2>&1
}
build() {
    name=$1 && shift
    nvcc -arch=sm_90 --extended-lambda "$@" logged.cu -o $name && mkdir -p $name.elf &&
        (cd $name.elf && cuobjdump -xelf all ../$name >/dev/null && cp "$(ls -S | head -1)" "$own/$name.cubin")
}

cat >gelu.py <<'END'
import torch
small = torch.zeros(256, device="cuda")
class Large:
    __cuda_array_interface__ = small.__cuda_array_interface__ | {"shape": (1 << 30,)}
torch.nn.functional.gelu(torch.as_tensor(Large(), device="cuda")[-1024:])
torch.cuda.synchronize()
END
cat >sum.cu <<'END'
#include <cub/cub.cuh>
int main() {
    float* data; size_t bytes = 1 << 20;
    cudaMalloc(&data, 2 * bytes);
    cub::DeviceReduce::Sum(data + 1024, bytes, data + (1 << 28), data, 1 << 20);
    return cudaDeviceSynchronize();
}
END
sanitize "$foreign/torch" python gelu.py &
(nvcc -arch=sm_90 -lineinfo sum.cu -o "$foreign/sum" && sanitize "$foreign/sum" "$foreign/sum") &
(
    export TRITON_CACHE_DIR=$work/triton
    sanitize "$own/triton" --show-backtrace device python logged.py
    set -- $(ls -tr triton/*/gather.cubin)
    for size in 128 1024 256; do cp "$1" "$own/gather$size.cubin" && shift; done
) &
(
    build logged -lineinfo & build debug -G & build plain & wait
    (
        for fault in lambda both twin nested recursive calling adding copying trap assert freeing; do
            sanitize "$own/$fault" ./logged $fault &
        done
        sanitize "$own/host" --leak-check full ./logged host &
        wait
        sanitize "$own/race" --tool racecheck ./logged race &
        sanitize "$own/race_all" --tool racecheck --racecheck-report all ./logged race &
        sanitize "$own/prefix" --prefix '[gpu 0]' ./logged nested &
        sanitize "$own/mangled" --demangle no ./logged lambda &
        sanitize "$own/simple" --demangle simple ./logged lambda &
        sanitize "$own/clean" ./logged none &
        for fault in nested calling lambda; do sanitize "$own/debug_$fault" ./debug $fault & done
        for fault in nested calling; do sanitize "$own/plain_$fault" ./plain $fault & done
        sanitize "$own/unset_barrier" --tool synccheck ./logged unset_barrier &
        sanitize "$own/early_read" --tool racecheck ./logged early_read &
        ./logged assert >"$own/assert.txt" 2>&1 &
        sanitize "$own/debug_race" --tool racecheck ./debug race &
        wait
    )
    for fault in nested calling recursive assert trap; do
        debug "$own/$fault" "./logged $fault" bt 'x/i $errorpc' 'x/i $pc' 'info cuda kernels' 'info cuda warps' &
    done
    debug "$own/debug_calling" "./debug calling" bt 'x/i $errorpc' &
    debug "$own/plain_nested" "./plain nested" bt disassemble 'p $errorpc' 'info symbol $errorpc' &
    debug "$own/listed" "./logged calling" 'disassemble /s' 'x/4i $pc-64' 'info registers pc errorpc' 'info cuda lanes' &
    debug "$own/stuck" "./logged stuck" 'cuda block 0 thread 0' bt 'x/i $pc' 'info cuda kernels' 'info cuda threads' \
        'info cuda warps' 'cuda thread 32' 'x/i $pc' &
    wait
) &
wait
sed -i '/site-packages\|libthread_db/d' "$own"/*.log "$own"/*.gdb  # paths of the machine
