/// @file
/// The CPU, as the operators see it.
#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/ops/sum.h>

#include "cpu/kernels.h"

namespace lltm::cpu {

// [device]
/// What the templates of operators.h ask of a device.
struct Device {
  /// The fused kernels for one element type.
  template <class T>
  using Kernels = cpu::Kernels<T>;

  /// Adds up the rows of a contiguous matrix: the bias gradient.
  static at::Tensor column_sum(const at::Tensor& matrix) { return at::sum(matrix, 0); }
};
// [/device]

}  // namespace lltm::cpu
