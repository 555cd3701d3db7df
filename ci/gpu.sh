#!/usr/bin/env bash
# Usage: ci/gpu.sh [--rehearse] [FOLDER]
#
# Everything that needs a GPU: the contract, compute-sanitizer and the benchmark. It uses the
# PyTorch, nvcc, CMake, Ninja, pytest, hypothesis, rich and matplotlib that are already there, and no
# conda, GoogleTest or network. A stage that fails does not stop the others. Logs and JSON go to
# FOLDER (default: build/gpu-results).
#
# --rehearse goes through the same stages with no GPU, on the CPU and the emulator, to try the
# script itself: ./extlab --cuda run ci/gpu.sh --rehearse
set -uo pipefail

device=cuda
if [[ ${1:-} == --rehearse ]]; then
  device=cpu
  shift
fi
root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd -P)
mkdir -p -- "${1:-$root/build/gpu-results}" || exit
out=$(CDPATH='' cd -- "${1:-$root/build/gpu-results}" && pwd -P)
cd "$root" || exit
python=${PYTHON:-$(command -v python || command -v python3)}
tree=$root/build/gpu
export PYTHONPATH=$tree/site:$root/src
budget=${GPU_SECONDS:-530}
failed=0
: >"$out/summary.txt"

# stage NAME SECONDS COMMAND... stops the command at its limit, or when the whole budget is spent.
stage() {
  local name=$1 limit=$2 start=$SECONDS result=passed status
  ((limit > budget - start)) && limit=$((budget - start > 1 ? budget - start : 1))
  timeout --kill-after 5 "$limit" "${@:3}" >"$out/$name.log" 2>&1 </dev/null
  status=$?
  ((status == 0)) || result="FAILED with status $status"
  ((status == 124)) && result="FAILED: not done in $limit s"
  printf '%-12s %4d s  %s\n' "$name" $((SECONDS - start)) "$result" | tee -a "$out/summary.txt"
  ((status == 0)) || tail -n 20 "$out/$name.log"
  return "$status"
}

# Independent stages run side by side. `finish` waits for them.
running=()
start() {
  stage "$@" &
  running+=($!)
}
finish() {
  local pid
  for pid in "${running[@]}"; do wait "$pid" || failed=1; done
  running=()
}

if [[ $device == cuda ]]; then
  if ! architecture=$("$python" -c 'import torch
print("%d.%d" % torch.cuda.get_device_capability())' 2>"$out/gpu.log"); then
    echo "gpu.sh: PyTorch finds no GPU: $(tail -n 1 "$out/gpu.log")" | tee "$out/summary.txt" >&2
    exit 1
  fi
  export TORCH_CUDA_ARCH_LIST=$architecture
  { nvidia-smi && nvcc --version; } >>"$out/gpu.log" 2>&1
  strict=OFF # A new warning must not cost the run.
  selection=gpu
  run_step=(--gpu)
  bench=(--seconds 0.5)
  bandwidth=(--workload bandwidth relu)
else
  echo "A rehearsal: nothing runs on a GPU." | tee "$out/summary.txt"
  strict=ON
  selection="not gpu and not slow"
  run_step=(--gpu --compile-only)
  bench=(--seconds 0.05 --no-compile --shape "4,8,16" --steps 4)
  bandwidth=(--workload relu --elements 4096)
fi

stage configure 60 cmake --fresh -S . -B "$tree" -G Ninja -DCMAKE_BUILD_TYPE=Release \
  -DWITH_CUDA=ON -DCMAKE_COMPILE_WARNING_AS_ERROR=$strict \
  -DPython_EXECUTABLE="$python" || failed=1
stage build 180 cmake --build "$tree" --target lessons || failed=1
stage install 10 cmake --install "$tree" --component python --prefix "$tree/site" || failed=1

# tests NAME PYTEST ARGUMENTS... Each process compiles for itself, so each gets few workers.
tests() {
  TORCHINDUCTOR_COMPILE_THREADS=2 OMP_NUM_THREADS=2 start "$1" 200 "$python" -m pytest -q \
    -p no:cacheprovider -m "$selection" --junitxml "$out/$1.xml" "${@:2}"
}
if [[ $device == cuda ]]; then
  for lesson in 01 03 04; do tests "contract-$lesson" tests/contract --lesson "$lesson"; done
  tests at-home tests/lessons
else
  tests contract-03 tests/contract --lesson 03 -k relu
fi
for program in lessons/03_cuda/steps/step*.cu; do
  name=${program##*/}
  start "${name%%_*}" 120 "$python" lessons/03_cuda/steps/run.py "${run_step[@]}" "$program"
done

# Without PyTorch's caching allocator, each tensor is an allocation that the sanitizer can see.
# initcheck must watch every kernel, or it would miss the writes of PyTorch's own.
for tool in memcheck racecheck initcheck; do
  sanitizer=(compute-sanitizer --tool "$tool" --error-exitcode 1)
  [[ $tool == initcheck ]] || sanitizer+=(--kernel-name kns=lltm)
  [[ $device == cpu ]] && sanitizer=()
  PYTORCH_NO_CUDA_MEMORY_CACHING=1 start "$tool" 200 "${sanitizer[@]}" \
    "$python" ci/gpu_workload.py "$device"
done
finish

# Alone, now that the GPU is idle.
benchmark=("$python" -P -m extlab bench --device "$device" --out "$out")
stage bandwidth 60 "${benchmark[@]}" "${bench[@]:0:2}" --no-compile "${bandwidth[@]}" || failed=1
stage bench 240 "${benchmark[@]}" "${bench[@]}" --workload cell sequence || failed=1

echo "Logs and results are in $out"
exit "$failed"
