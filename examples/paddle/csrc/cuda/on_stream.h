/// @file
/// The CUDA launchers, with the interface of cpu::Loops.
#pragma once

#include <cstdint>

#include "cuda/launchers.h"

namespace lltm::LLTM_CUDA {

/// The kernels for `float` or `double`, queued on one stream. Sizes must not be 0.
template <class T>
struct OnStream {
  CUstream_st* stream;  ///< A `cudaStream_t` of the current device.

  /// Launchers::relu().
  void relu(const T* x, T* y, int64_t count) const { Launchers<T>::relu(x, y, count, {stream}); }
  /// Launchers::relu_backward().
  void relu_backward(const T* grad_y, const T* y, T* grad_x, int64_t count) const {
    Launchers<T>::relu_backward(grad_y, y, grad_x, count, {stream});
  }
  /// Launchers::forward().
  void forward(const ForwardArgs<T>& a) const { Launchers<T>::forward(a, {stream}); }
  /// Launchers::backward().
  void backward(const BackwardArgs<T>& a) const { Launchers<T>::backward(a, {stream}); }
};

}  // namespace lltm::LLTM_CUDA
