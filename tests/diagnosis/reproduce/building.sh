# shellcheck shell=bash
# Failures of pip, CMake and the C++ compiler.

build-isolation.pip() {
  setup_py CppExtension op.cpp
  put pyproject.toml '[build-system]' 'requires = ["setuptools"]'
  py -m pip wheel --quiet --no-deps .
}
clean.torch-not-installed() { py -S -c 'import torch'; }

no-ninja.jit() {
  put op.cpp ''
  mkdir bin && ln -s /usr/bin/{c++,which} bin
  PATH=$PWD/bin py -c 'from torch.utils.cpp_extension import load; load("myops", ["op.cpp"])'
}
no-ninja.cmake() {
  put CMakeLists.txt 'cmake_minimum_required(VERSION 3.26)' 'project(myops CXX)'
  PATH=$PWD "$NEW/bin/cmake" -G Ninja -B build
}
clean.setuptools-without-ninja() {
  setup_py CppExtension op.cpp && put op.cpp ''
  mkdir bin && ln -s /usr/bin/{c++,g++,gcc,as,ld,which} bin
  PATH=$PWD/bin py setup.py build_ext
}

with_old_standard() { put op.cpp '#include <ATen/ATen.h>' && parse "$1" -std=c++17 -Wfatal-errors; }
cxx-standard.gcc() { with_old_standard g++; }
cxx-standard.clang() { with_old_standard clang++; }
without_the_guard() { put op.cpp '#include <c10/core/TensorImpl.h>' && parse "$1" -std="$2" -Wfatal-errors; }
cxx-standard.gcc-narrow-header() { without_the_guard g++ c++17; }
cxx-standard.clang-narrow-header() { without_the_guard clang++ c++17; }
cxx-standard.gcc-c++14() { without_the_guard g++ c++14; }
cxx-standard.clang-c++14() { without_the_guard clang++ c++14; }
cxx-standard.nvcc() { put op.cu '#include <c10/core/TensorImpl.h>' && "$CUDA13/bin/nvcc" -std=c++17 -I"$NEW/include" -c op.cu; }

dispatch_on_type() {
  put "$1" '#include <ATen/Dispatch.h>' '#include <ATen/core/Tensor.h>' \
    'void f(const at::Tensor& x) { AT_DISPATCH_FLOATING_TYPES(x.type(), "f", [] {}); }'
}
deprecated-type.gcc() { dispatch_on_type op.cpp && parse g++; }
deprecated-type.clang() { dispatch_on_type op.cpp && parse clang++; }
deprecated-type.nvcc() { dispatch_on_type op.cu && nvcc13 -I"$NEW/include" -c op.cu; }
clean.deprecation-warning() {
  put op.cpp '#include <ATen/core/Tensor.h>' 'void f(const at::Tensor& x) {' \
    '  TORCH_CHECK(x.type().is_cuda() && x.is_contiguous(), "x must be contiguous");' '}'
  parse g++ && parse clang++
}

removed-api.gcc() { put op.cpp '#include <THC/THC.h>' && parse g++; }
removed-api.clang() { put op.cpp '#include <TH/TH.h>' && parse clang++; }
removed-api.macro() { put op.cpp 'void f(bool ok) { AT_CHECK(ok, "no"); }' && parse g++; }
removed-api.linker() { put op.cpp '' && library -L"$NEW/lib" -lATen; }
removed-api.ffi() { py -c 'from torch.utils.ffi import create_extension'; }

out-of-memory.limit() { put op.cpp '#include <ATen/ATen.h>' && ulimit -v 200000 && parse g++; }
# A hard limit on CPU time sends the same SIGKILL as the kernel's out-of-memory killer.
out-of-memory.killed() { put op.cpp '#include <ATen/ATen.h>' && ulimit -t 1 && parse g++; }

clean.typo() { put op.cpp 'int f() { return lenght; }' && parse g++; parse clang++; }
clean.other-header() { put op.cpp '#include <opencv9/core.hpp>' && parse g++; }
