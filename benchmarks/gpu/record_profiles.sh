#!/bin/sh
# Records profiles on a Hopper GPU: sh benchmarks/gpu/record_profiles.sh FOLDER [NAME...]
# Then `python -m benchmarks.gpu.scrub FILE... tests/recorded/profiles` takes the machine out of them.
# `model` holds code of NVIDIA and PyTorch, so never commit it. Check it with benchmarks/gpu/check_profile.py.
set -eu
out=$(realpath "$1") work=/tmp/sassview && shift
mkdir -p $work
cp tests/kernels/profiled.* tests/kernels/stalls.cu resources/examples/gather.cu tests/kernels/small_model.py $work
cd $work
usual="--section SourceCounters --section LaunchStats --section Occupancy --metrics gpu__time_duration.sum --warp-sampling-interval 0"
plain() {
    env -i PATH="$PATH" HOME=$work LD_LIBRARY_PATH="${LD_LIBRARY_PATH:-}" TORCHINDUCTOR_CACHE_DIR=$work/torchinductor \
        TORCHINDUCTOR_COMPILE_THREADS=1 "$@"
}
record() {
    plain ncu -f -o "$out/$name" --clock-control none "$@" >/dev/null
    ncu -i "$out/$name.ncu-rep" --page source --print-source sass --csv >"$out/$name.csv"
}
stalls() { [ -e stalls ] || nvcc -gencode arch=compute_90a,code=sm_90a -lineinfo stalls.cu -o stalls; }
for name in ${*:-several linked unsampled gather triton stalls graph range processes model}; do
    case $name in
    several) nvcc -arch=sm_90 -lineinfo profiled.cu -o several && record $usual --import-source yes ./several ;;
    linked) nvcc -arch=sm_90 -rdc=true profiled.cu -o linked && record $usual -k calling ./linked ;;
    unsampled) nvcc -arch=sm_90 -lineinfo profiled.cu -o several && record --section LaunchStats -c 1 ./several ;;
    gather) nvcc -arch=sm_90 -lineinfo gather.cu -o gather && record $usual --section SpeedOfLight --import-source yes ./gather ;;
    triton) record $usual -k blend python3 profiled.py ;;
    stalls) stalls && record $usual ./stalls ;;
    graph) stalls && record $usual --graph-profiling graph ./stalls graph ;;
    range) stalls && record $usual --replay-mode app-range ./stalls graph ;;
    processes) stalls && record $usual -k 'regex:sines|atomics' sh -c './stalls graph; ./stalls' ;;
    model)
        plain python3 small_model.py
        tar czf "$out/caches.tar.gz" --exclude='*.so' torchinductor $(ls -d .triton 2>/dev/null)
        record $usual --profile-from-start off python3 small_model.py
        ;;
    esac
done
