/// @file
/// The host's view of the CUDA kernels: pointers, a size and a stream.
#pragma once

#include <cstdint>

#include "compute.h"

/// The namespace of the kernels.
#define LLTM_CUDA cuda

struct CUstream_st;

namespace lltm::LLTM_CUDA {

/// The launchers for one element type. None waits for its kernel, and `count` must not be 0. A
/// launch that fails throws `std::runtime_error`.
template <class T>
struct Launchers {
  /// The forward pass over `count` elements.
  static void relu(const T* x, T* y, int64_t count, CUstream_st* stream);
  /// The gradient of relu(), from its result.
  static void relu_backward(const T* grad_y, const T* y, T* grad_x, int64_t count,
                            CUstream_st* stream);
};

}  // namespace lltm::LLTM_CUDA
