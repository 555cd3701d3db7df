#!/usr/bin/env bash
# No conda: a venv with PyPI's newest PyTorch, the system's compiler (or $CXX) and no nvcc. Each
# lesson is installed alone, passes its own test, and is held to the contract.
set -euo pipefail
cd "$(dirname "$0")/.."
source ci/common.sh
use_scratch pip
copy_sources "$scratch/source"

# Hide any CUDA toolkit. Its folder may be /usr/bin, so offer the other programs there by links.
unset CUDA_HOME CUDA_PATH CUDACXX
while nvcc=$(command -v nvcc); do
  others=$(mktemp -d "$scratch/bin.XXXX")
  find "${nvcc%/*}/" -mindepth 1 -maxdepth 1 ! -name nvcc -exec ln -s -t "$others" {} +
  PATH=:$PATH:
  PATH=${PATH/":${nvcc%/*}:"/:$others:}
  PATH=${PATH:1:-1}
  [[ $(command -v nvcc) != "$nvcc" ]] || fail "cannot take $nvcc off PATH"
done

step "Make the venv"
venv=$ci_home/venv # Kept between runs: PyTorch and its CUDA libraries take gigabytes.
python3 -m venv "$venv"
export PATH=$venv/bin:$PATH
pip install --quiet --upgrade torch numpy scikit-build-core cmake ninja pytest hypothesis rich
pip uninstall --quiet --yes lltm_python lltm_cpp lltm_cuda lltm_mixed 2>/dev/null
export CMAKE_BUILD_PARALLEL_LEVEL=${MAX_JOBS:-$(nproc)}

step "A build with isolation names the flag"
must_fail_with --no-build-isolation pip wheel --no-deps -w "$scratch" "$scratch/source/lessons/02_cpp"

for lesson in "$scratch"/source/lessons/0*; do
  step "Lesson ${lesson##*/}, alone"
  mv "$lesson" "$scratch/lesson"
  pip install --quiet --no-build-isolation "$scratch/lesson"
  pytest --quiet "$scratch/lesson/tests"
  rm -rf "$scratch/lesson"
done

step "What was built"
python -c "import lltm_mixed, torch; print(lltm_mixed.build_info(), 'CUDA', torch.version.cuda)"
holds_no_path "$ci_home" "$venv"/lib/python*/site-packages/lltm_*/{*.so,_build.json}

step "The contract"
cd "$scratch/source"
PYTHONPATH=src pytest --quiet tests/contract
