/// @file
/// The CPU kernels: plain loops over flat arrays, which the compiler vectorises.
#pragma once

#include <cstdint>

#include "compute.h"

namespace lltm::cpu {

/// The forward pass over `count` elements.
template <class T>
void relu(const T* x, T* y, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    const auto value = static_cast<Compute<T>>(x[i]);
    y[i] = static_cast<T>(value < 0 ? 0 : value);  // Not fmax, which would turn NaN into 0.
  }
}

/// The gradient of relu(), from its result.
template <class T>
void relu_backward(const T* grad_y, const T* y, T* grad_x, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    const auto result = static_cast<Compute<T>>(y[i]);
    const auto grad = static_cast<Compute<T>>(grad_y[i]);
    grad_x[i] = static_cast<T>(result <= 0 ? 0 : grad);
  }
}

}  // namespace lltm::cpu
