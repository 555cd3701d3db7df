cmake_minimum_required(VERSION 3.26)
project(lltm_mixed VERSION 0.1.0 LANGUAGES CXX)

include(cmake/TorchExtension.cmake)
include(cmake/TorchCuda.cmake)
find_package(OpenMP REQUIRED COMPONENTS CXX) # Without it, at::parallel_for is a plain loop.

# [library]
add_library(lltm_mixed SHARED
  csrc/autograd.cpp csrc/cpu/register.cpp csrc/schemas.cpp csrc/plain.cpp csrc/cpu/kernels.cpp)
target_include_directories(lltm_mixed PRIVATE csrc)
target_link_libraries(lltm_mixed PRIVATE PyTorch::cpu OpenMP::OpenMP_CXX)

# The build picks the files, and the files register themselves: no #ifdef picks a device.
if(BUILT_CUDA_VERSION)
  target_sources(lltm_mixed PRIVATE csrc/cuda/kernels.cu csrc/cuda/register.cpp)
  use_cuda(lltm_mixed)
else()
  target_sources(lltm_mixed PRIVATE csrc/cuda/not_built.cpp)
endif()
# [/library]

# [levels]
set(BUILT_CPU_LEVELS DEFAULT)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  list(APPEND BUILT_CPU_LEVELS AVX2 AVX512)
  target_compile_definitions(lltm_mixed PRIVATE LLTM_X86_LEVELS)
endif()
# Lowest first: of the copies of an inline function, a linker keeps the first that it meets.
foreach(level IN LISTS BUILT_CPU_LEVELS)
  add_library(lltm_mixed_${level} OBJECT csrc/cpu/level.cpp)
  target_include_directories(lltm_mixed_${level} PRIVATE csrc)
  target_link_libraries(lltm_mixed_${level} PRIVATE PyTorch::headers)
  use_vector_level(lltm_mixed_${level} ${level})
  target_link_libraries(lltm_mixed PRIVATE $<BUILD_INTERFACE:$<TARGET_OBJECTS:lltm_mixed_${level}>>)
  add_dependencies(lltm_mixed lltm_mixed_${level})
endforeach()
# [/levels]

install_into_package(lltm_mixed)
install_python_package()
include(cmake/Package.cmake)
