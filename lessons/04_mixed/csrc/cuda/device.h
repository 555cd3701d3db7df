/// @file
/// A CUDA device, as the operators see it.
#pragma once

#include <ATen/ops/empty.h>
#include <ATen/ops/zeros.h>

#include "cuda/launchers.h"
#include "operators.h"

#ifndef LLTM_EMULATED
#include <c10/cuda/CUDAStream.h>
#endif

namespace lltm::LLTM_CUDA {

// [stream]
/// Launch on PyTorch's current stream, for the device that the operator's guard selected. On any
/// other, a kernel would race with the rest of the model and be left out of a CUDA graph.
inline Options current_stream() {
#ifdef LLTM_EMULATED
  return {};
#else
  return {.stream = c10::cuda::getCurrentCUDAStream().stream()};
#endif
}
// [/stream]

/// What the templates of operators.h ask of a device.
struct Device {
  /// The launchers, on the current stream.
  template <class T>
  struct Kernels {
    /// Launchers::relu().
    static void relu(const T* x, T* y, int64_t count) {
      Launchers<T>::relu(x, y, count, current_stream());
    }
    /// Launchers::relu_backward().
    static void relu_backward(const T* grad_y, const T* y, T* grad_x, int64_t count) {
      Launchers<T>::relu_backward(grad_y, y, grad_x, count, current_stream());
    }
    /// Launchers::forward().
    static void forward(const ForwardArgs<T>& a) { Launchers<T>::forward(a, current_stream()); }
    /// Launchers::backward().
    static void backward(const BackwardArgs<T>& a) { Launchers<T>::backward(a, current_stream()); }
  };

  /// Adds up the rows of a contiguous matrix: the bias gradient.
  static Tensor column_sum(const Tensor& matrix) {
    const int64_t rows = matrix.size(0), columns = matrix.size(1);
    if (matrix.numel() == 0) return at::zeros({columns}, matrix.options());
    Tensor sums = at::empty({columns}, matrix.options());
    LLTM_DISPATCH(matrix, [&] {
      using Sum = Compute<scalar_t>;
      // PyTorch's allocator, unlike cudaMalloc, does not synchronise and can be captured.
      const Tensor scratch =
          at::empty({scratch_rows(rows), columns}, matrix.options().template dtype<Sum>());
      Launchers<scalar_t>::column_sum(
          matrix.const_data_ptr<scalar_t>(), sums.mutable_data_ptr<scalar_t>(),
          scratch.mutable_data_ptr<Sum>(), rows, columns, current_stream());
    });
    return sums;
  }
};

}  // namespace lltm::LLTM_CUDA
