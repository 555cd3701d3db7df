# shellcheck shell=bash
# Failures of the CUDA toolkit. None of them needs a GPU.

kernel() { put op.cu '__global__ void twice(float* x) { x[threadIdx.x] *= 2; }' 'void run(float* x) { twice<<<1, 1>>>(x); }'; }
cuda_setup() { kernel && setup_py CUDAExtension op.cu && PATH=$OLD/bin:$PATH old_py setup.py build_ext; }

cuda-path.appended() { CUDA_HOME=:$CUDA13 cuda_setup; }
cuda-path.unset() { kernel && setup_py CUDAExtension op.cu && py setup.py build_ext; }
cuda-path.jit() {
  kernel
  CUDA_HOME=/usr/local/cuda-9.0 TORCH_CUDA_ARCH_LIST=8.0 old_py -c \
    'from torch.utils.cpp_extension import load; load("myops", ["op.cu"])'
}
cuda-path.cmake() {
  put CMakeLists.txt 'cmake_minimum_required(VERSION 3.26)' 'project(myops CUDA)'
  CUDACXX=/usr/local/cuda-9.0/bin/nvcc "$NEW/bin/cmake" -B build
}
cuda-version.setuptools() { CUDA_HOME=$CUDA13 cuda_setup; }
no-arch-list.setuptools() { CUDA_HOME=$OLD TORCH_CUDA_ARCH_LIST='' cuda_setup; }
wrong-arch.torch() { CUDA_HOME=$OLD TORCH_CUDA_ARCH_LIST=86 cuda_setup; }
wrong-arch.nvcc() { kernel && nvcc13 -gencode=arch=compute_70,code=sm_70 -c op.cu; }
wrong-arch.nvcc-sm() { kernel && nvcc13 -arch=sm_35 -c op.cu; }
clean.old-arch-warning() { kernel && "$OLD/bin/nvcc" -ccbin /usr/bin/g++ -arch=sm_70 -c op.cu; }

# A toolkit whose library headers were never installed. The sysroot hides /usr/local/include.
without_cusparse() {
  cp -rs "$(realpath "$CUDA13/include")" include && rm include/cusparse.h
  put op.cpp '#include <ATen/cuda/CUDAContextLight.h>'
  "$1" -std=c++20 --sysroot="$NEW/x86_64-conda-linux-gnu/sysroot" -Iinclude -I"$OLD/include" "${@:2}" \
    -E op.cpp -o op.ii
}
cuda-headers.gcc() { without_cusparse "$NEW/bin/g++"; }
cuda-headers.clang() { without_cusparse clang++ -isystem/usr/include/{,x86_64-linux-gnu/}c++/12; }

host-compiler.gcc15() { kernel && "$OLD/bin/nvcc" -ccbin "$NEW/bin/g++" -c op.cu; }

half_code() { put op.cu '#include <torch/headeronly/util/Half.h>' "__global__ void f(c10::Half* x, __half* y) { $1; }"; }
half-operators.compare() { half_code 'x[0] = x[0] < x[1] ? x[0] : x[1]' && nvcc13 -I"$NEW/include" -c op.cu; }
half-operators.disabled() { half_code 'y[0] = y[0] * y[1]' && nvcc13 -I"$NEW/include" -D__CUDA_NO_HALF_{OPERATORS,CONVERSIONS}__ -c op.cu; }
half-operators.assign() { half_code 'y[0] = 1.f' && nvcc13 -I"$NEW/include" -D__CUDA_NO_HALF_{OPERATORS,CONVERSIONS}__ -c op.cu; }
half_on_host() { put op.cpp '#include <torch/headeronly/util/Half.h>' 'float f(c10::Half x) { return x > 0 ? x : 0.f; }' && parse "$1"; }
half-operators.gcc() { half_on_host g++; }
half-operators.clang() { half_on_host clang++; }

device-link.import() {
  kernel && nvcc13 -rdc=true -Xcompiler -fPIC -c op.cu
  g++ -shared op.o -o myops.so -L"$CUDA13/lib64" -lcudart -Wl,-rpath,"$CUDA13/lib64"
  py -c 'import myops'
}
own-symbol.same-stem() { put op.cpp '' && kernel && setup_py CUDAExtension op.cpp op.cu &&
  CUDA_HOME=$OLD TORCH_CUDA_ARCH_LIST=8.0 PATH=$OLD/bin:$PATH old_py setup.py build_ext; }
