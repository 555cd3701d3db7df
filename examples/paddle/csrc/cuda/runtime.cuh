/// @file
/// The two things that nvcc and the emulator spell differently: a launch, and dynamic shared
/// memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

#include "cuda/launchers.h"

#ifdef LLTM_EMULATED
#include "emulator/emulator.h"
#else
#include <cuda_runtime.h>
#endif

namespace lltm::LLTM_CUDA {

/// What goes between `<<<` and `>>>`, less the stream.
struct Geometry {
  dim3 grid;                ///< The blocks.
  dim3 block;               ///< The threads of each.
  size_t shared_bytes = 0;  ///< The dynamic shared memory of each.
};

// [launch]
/// Launches a kernel and checks the launch, which reports its errors in no other way.
template <class... Params, class... Args>
void launch(void (*kernel)(Params...), const Geometry& g, [[maybe_unused]] CUstream_st* stream,
            Args... args) {
#ifdef LLTM_EMULATED
  emulator::launch(kernel, g.grid, g.block, g.shared_bytes, args...);
#else
  kernel<<<g.grid, g.block, g.shared_bytes, stream>>>(args...);
  if (const cudaError_t status = cudaGetLastError(); status != cudaSuccess) {
    throw std::runtime_error(std::string("CUDA launch failed: ") + cudaGetErrorString(status));
  }
#endif
}
// [/launch]

// [dynamic-shared]
/// The block's dynamic shared memory. `extern __shared__ T memory[]` would declare one name with a
/// different type in each instance of a template, so declare bytes and cast.
template <class T>
__device__ __forceinline__ T* dynamic_shared() {
#ifdef LLTM_EMULATED
  return static_cast<T*>(emulator::dynamic_shared_memory());
#else
  extern __shared__ __align__(16) unsigned char memory[];
  return reinterpret_cast<T*>(memory);
#endif
}
// [/dynamic-shared]

/// The blocks that cover `items` at `per_block` each, within what every axis of a grid allows.
/// The kernels loop over whatever lies beyond.
constexpr unsigned count_blocks(int64_t items, int64_t per_block) {
  constexpr int64_t kMost = 65535;
  const int64_t blocks = (items + per_block - 1) / per_block;
  return static_cast<unsigned>(blocks < kMost ? blocks : kMost);
}

}  // namespace lltm::LLTM_CUDA
