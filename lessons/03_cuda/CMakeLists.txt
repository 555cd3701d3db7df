cmake_minimum_required(VERSION 3.26)
project(lltm_cuda LANGUAGES CXX)

include(cmake/TorchExtension.cmake)
include(cmake/TorchCuda.cmake)
find_package(Threads REQUIRED)

# [library]
add_library(lltm_cuda SHARED csrc/schemas.cpp csrc/autograd.cpp)
target_include_directories(lltm_cuda PRIVATE csrc)
target_link_libraries(lltm_cuda PRIVATE PyTorch::cpu Threads::Threads)

if(BUILT_CUDA_VERSION)
  target_sources(lltm_cuda PRIVATE csrc/cuda/kernels.cu csrc/cuda/register.cpp)
  use_cuda(lltm_cuda)
else()
  target_sources(lltm_cuda PRIVATE csrc/cuda/not_built.cpp)
endif()

# The same kernels once more, for the host.
set(emulated csrc/emulator/kernels.cpp csrc/emulator/register.cpp)
target_sources(lltm_cuda PRIVATE ${emulated})
set_source_files_properties(${emulated} PROPERTIES COMPILE_DEFINITIONS LLTM_EMULATED)
# [/library]

install_into_package(lltm_cuda)
install_python_package()
