/// @file
/// The CPU kernels. They take pointers and sizes, and know nothing of tensors.
#pragma once

#include <cstdint>

#include "kernel_args.h"

namespace lltm::cpu {

/// The kernels for one element type: `float`, `double`, `c10::Half` or `c10::BFloat16`. Each shares
/// its work among PyTorch's threads.
template <class T>
struct Kernels {
  /// y = max(x, 0) for `count` elements.
  static void relu(const T* x, T* y, int64_t count);
  /// The gradient of relu(), from its result.
  static void relu_backward(const T* grad_y, const T* y, T* grad_x, int64_t count);
  /// From the gates to the new state, in one pass.
  static void forward(const ForwardArgs<T>& args);
  /// From the new state's gradients to those of the gates, in one pass.
  static void backward(const BackwardArgs<T>& args);
};

/// The least number of elements worth a thread of their own, for relu.
constexpr int64_t kReluGrain = 32768;

/// The least number of rows worth a thread of their own, for the cell. An element costs four
/// exponentials, so far fewer of them repay waking a thread.
constexpr int64_t row_grain(int64_t size) { return size > 0 ? 1 + 1023 / size : 1; }

}  // namespace lltm::cpu
