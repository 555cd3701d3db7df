/// @file
/// From tensors to kernels, for any device. Each operator goes in one order: check, select the
/// device, allocate, return if empty, launch.
#pragma once

#include <torch/csrc/stable/ops.h>
#include <torch/headeronly/core/Dispatch_v2.h>

#include "checks.h"

/// Runs a lambda with `scalar_t` set to the element type of `tensor`.
#define LLTM_DISPATCH(tensor, ...)                                                                \
  THO_DISPATCH_V2((tensor).scalar_type(), "relu_stable", AT_WRAP(__VA_ARGS__), ScalarType::Float, \
                  ScalarType::Double, ScalarType::Half, ScalarType::BFloat16)

namespace lltm {

/// `tensor` with the strides of `model`, which is dense. It is copied only if they differ.
inline Tensor laid_out_like(const Tensor& tensor, const Tensor& model) {
  if (tensor.strides().equals(model.strides())) return tensor;
  Tensor copy = torch::stable::empty_like(model);
  return torch::stable::copy_(copy, tensor);
}

// [relu]
/// The forward operator. The result keeps the layout of a dense `x`, channels-last included: if
/// both lie the same way in memory, the kernel can treat them as flat arrays.
template <class Device>
Tensor relu(const Tensor& x) {
  check_dtype("relu", "x", x);
  const Device device(x.get_device_index());
  Tensor y = torch::stable::empty_like(x);
  if (y.numel() == 0) return y;
  const Tensor source = laid_out_like(x, y);
  LLTM_DISPATCH(y, [&] {
    device.relu(source.const_data_ptr<scalar_t>(), y.mutable_data_ptr<scalar_t>(), y.numel());
  });
  return y;
}
// [/relu]

/// The gradient of relu(), from its result `y`. Autograd may pass a `grad` with any strides.
template <class Device>
Tensor relu_backward(const Tensor& grad, const Tensor& y) {
  check_dtype("relu_backward", "y", y);
  check_alike("relu_backward", "grad", grad, y);
  const Device device(y.get_device_index());
  Tensor grad_x = torch::stable::empty_like(y);
  if (y.numel() == 0) return grad_x;
  const Tensor dense_grad = laid_out_like(grad, grad_x);
  const Tensor dense_y = laid_out_like(y, grad_x);
  LLTM_DISPATCH(y, [&] {
    device.relu_backward(dense_grad.const_data_ptr<scalar_t>(), dense_y.const_data_ptr<scalar_t>(),
                         grad_x.mutable_data_ptr<scalar_t>(), y.numel());
  });
  return grad_x;
}

}  // namespace lltm
