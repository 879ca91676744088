#!/bin/sh
# Records tests/recorded/crashes, on a GPU: sh benchmarks/gpu/record_crashes.sh FOLDER [GROUP...]
# The groups are faults, logs, rare, light, hangs, frameworks and crowd; by default all.
# Then `python -m benchmarks.gpu.scrub FOLDER/*.* tests/recorded/crashes` takes the machine and the driver's code out.
# Before that, `python -m benchmarks.gpu.debug_dumps FOLDER` adds what cuda-gdb answers about some of them.
# FOLDER/unkept is only for trying: it holds PyTorch's code, or is too large.
set -u
mkdir -p "$1/unkept" && out=$(realpath "$1") work=/tmp/sassview && shift
light=skip_nonrelocated_elf_images,skip_global_memory,skip_shared_memory,skip_local_memory,skip_constbank_memory
mkdir -p $work && cp tests/kernels/crashes.cu tests/kernels/stuck.cu tests/kernels/crashing.py \
    resources/examples/overrun.cu $work && cd $work || exit

ask() {
    core=$out/$1 && shift
    timeout 20 cuda-gdb -q -batch -ex "target cudacore $core.core" "$@" >"$core.gdb" 2>&1
}
dump() {
    name=$1 && shift
    CUDA_ENABLE_COREDUMP_ON_EXCEPTION=1 CUDA_COREDUMP_FILE="$out/$name.core" timeout 40 "$@" >/dev/null 2>&1
    ask "$name" -ex 'info cuda warps' -ex 'info cuda lanes' -ex bt \
        -ex 'info locals' -ex 'x/i $errorpc' -ex 'x/i $pc' -ex 'info registers' -ex 'info registers system' \
        -ex 'echo Thread 3\n' -ex 'cuda lane 3' -ex 'info registers' &
}
light_dump() {
    export CUDA_COREDUMP_GENERATION_FLAGS=$light
    dump "$@"
    unset CUDA_COREDUMP_GENERATION_FLAGS
}
hang() {
    rm -f pipe said
    CUDA_ENABLE_USER_TRIGGERED_COREDUMP=1 CUDA_COREDUMP_PIPE=$work/pipe CUDA_COREDUMP_FILE="$out/$1.core" \
        timeout "$3" ./stuck "$2" >said 2>&1 &
    program=$!
    timeout 20 sh -c 'until grep -qs launched said; do sleep 0.1; done; sleep 0.3; head -c 1M /dev/zero >pipe'
    wait $program
    [ "$2" = crowd ] || ask "$1" -ex 'info cuda kernels' -ex 'info cuda threads' &
}

nvcc -arch=sm_90 -lineinfo crashes.cu -o crashes &
nvcc -arch=sm_90 -G crashes.cu -o debug &
nvcc -arch=sm_90 -lineinfo overrun.cu -o overrun &
nvcc -arch=sm_90 -lineinfo stuck.cu -o stuck &
wait
for group in ${*:-faults logs rare light hangs frameworks crowd}; do
    echo "$(date +%T) $group"
    case $group in
    faults)
        nvcc -arch=sm_90 -lineinfo -cubin crashes.cu -o "$out/crashes.cubin"
        dump overrun ./overrun
        for fault in null misaligned shared assert callee diverged; do dump $fault ./crashes $fault; done
        dump debug ./debug callee ;;
    logs)
        for tool in memcheck racecheck initcheck synccheck; do
            compute-sanitizer --tool $tool --print-limit 0 ./crashes $tool >"$out/$tool.log" 2>&1
        done
        compute-sanitizer --show-backtrace device ./crashes callee >"$out/callee.log" 2>&1
        compute-sanitizer --tool racecheck --racecheck-report hazard --print-limit 8 --show-backtrace no \
            ./crashes racecheck >"$out/hazards.log" 2>&1 ;;
    rare) for fault in trap stack ones jump gather cluster; do dump $fault ./stuck $fault; done ;;
    light)
        light_dump light_overrun ./overrun
        light_dump light_gather ./stuck gather
        for fault in shared assert; do light_dump light_$fault ./crashes $fault; done ;;
    hangs) for fault in deadlock two_kernels; do hang $fault $fault 20; done ;;
    frameworks)
        light_dump light_triton python3 crashing.py triton
        light_dump unkept/indexing python3 crashing.py indexing ;;
    crowd) CUDA_COREDUMP_GENERATION_FLAGS=$light hang unkept/crowd crowd 45 ;;
    esac
done
wait
