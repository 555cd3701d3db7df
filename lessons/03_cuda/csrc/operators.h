/// @file
/// From tensors to kernels, for any device. Each operator goes in one order: check, select the
/// device, allocate, skip if empty, launch. Matrix products are left to ATen.
#pragma once

#include <ATen/Dispatch.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/empty_like.h>
#include <ATen/ops/mm.h>
#include <c10/core/DeviceGuard.h>

#include "checks.h"
#include "kernel_args.h"
#include "types.h"

/// Runs a lambda with `scalar_t` set to the element type of `tensor`.
#define LLTM_DISPATCH(tensor, ...)                                                          \
  AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, (tensor).scalar_type(), "lltm", \
                                  __VA_ARGS__)

namespace lltm {

/// `tensor` with the strides of `model`, which is dense. It is copied only if they differ.
inline Tensor laid_out_like(const Tensor& tensor, const Tensor& model) {
  return tensor.strides() == model.strides() ? tensor : at::empty_like(model).copy_(tensor);
}

/// A contiguous form of a gradient, or an undefined tensor if there is none.
inline Tensor contiguous_or_undefined(const MaybeTensor& tensor) {
  return tensor && tensor->defined() ? tensor->contiguous() : Tensor();
}

/// a · b in the dtype of `a`. Autocast would change that of a plain `at::mm`, even inside a kernel.
inline Tensor product(const Tensor& a, const Tensor& b) {
  Tensor result = at::empty({a.size(0), b.size(1)}, a.options());
  at::mm_out(result, a, b);
  return result;
}

/// [h | input], joined along the last dimension. `out=` keeps autocast away here too.
inline Tensor join(const Tensor& h, const Tensor& input) {
  Tensor result = at::empty({h.size(0), h.size(1) + input.size(1)}, h.options());
  at::cat_out(result, {h, input}, 1);
  return result;
}

// [relu]
/// max(x, 0). The result keeps the layout of a dense `x`, channels-last included: if both lie the
/// same way in memory, the kernel can treat them as flat arrays.
template <class Device>
Tensor relu(const Tensor& x) {
  check_relu(x);
  const c10::DeviceGuard guard(x.device());
  Tensor y = at::empty_like(x);
  if (y.numel() == 0) return y;
  const Tensor source = laid_out_like(x, y);
  LLTM_DISPATCH(y, [&] {
    Device::template Kernels<scalar_t>::relu(source.const_data_ptr<scalar_t>(),
                                             y.mutable_data_ptr<scalar_t>(), y.numel());
  });
  return y;
}
// [/relu]

/// The gradient of relu(), from its result `y`.
template <class Device>
Tensor relu_backward(const Tensor& grad, const Tensor& y) {
  check_relu_backward(grad, y);
  const c10::DeviceGuard guard(y.device());
  Tensor grad_x = at::empty_like(y);
  if (y.numel() == 0) return grad_x;
  const Tensor dense_grad = laid_out_like(grad, grad_x);
  const Tensor dense_y = laid_out_like(y, grad_x);
  LLTM_DISPATCH(y, [&] {
    Device::template Kernels<scalar_t>::relu_backward(
        dense_grad.const_data_ptr<scalar_t>(), dense_y.const_data_ptr<scalar_t>(),
        grad_x.mutable_data_ptr<scalar_t>(), y.numel());
  });
  return grad_x;
}

/// Runs the fused forward kernel. The tensors are contiguous, with the shapes of ForwardArgs.
template <class Device>
void launch_forward(const Tensor& gates, const Tensor& bias, const Tensor& c, const Tensor& new_h,
                    const Tensor& new_c) {
  if (c.numel() == 0) return;
  LLTM_DISPATCH(c, [&] {
    Device::template Kernels<scalar_t>::forward({.batch = c.size(0),
                                                 .size = c.size(1),
                                                 .gates = gates.const_data_ptr<scalar_t>(),
                                                 .bias = bias.const_data_ptr<scalar_t>(),
                                                 .c = c.const_data_ptr<scalar_t>(),
                                                 .new_h = new_h.mutable_data_ptr<scalar_t>(),
                                                 .new_c = new_c.mutable_data_ptr<scalar_t>()});
  });
}

/// Runs the fused backward kernel. An undefined tensor is a null pointer of BackwardArgs.
template <class Device>
void launch_backward(const Tensor& gates, const Tensor& bias, const Tensor& c,
                     const Tensor& grad_new_h, const Tensor& grad_new_c, const Tensor& grad_gates,
                     const Tensor& grad_c) {
  if (c.numel() == 0) return;
  LLTM_DISPATCH(c, [&] {
    Device::template Kernels<scalar_t>::backward(
        {.batch = c.size(0),
         .size = c.size(1),
         .gates = gates.const_data_ptr<scalar_t>(),
         .bias = bias.const_data_ptr<scalar_t>(),
         .c = c.const_data_ptr<scalar_t>(),
         .grad_new_h = grad_new_h.defined() ? grad_new_h.const_data_ptr<scalar_t>() : nullptr,
         .grad_new_c = grad_new_c.defined() ? grad_new_c.const_data_ptr<scalar_t>() : nullptr,
         .grad_gates = grad_gates.mutable_data_ptr<scalar_t>(),
         .grad_c = grad_c.defined() ? grad_c.mutable_data_ptr<scalar_t>() : nullptr});
  });
}

// [cell-forward]
/// One step. Returns the new h and c, and the gates for cell_backward().
template <class Device>
Tensors3 cell_forward(const Tensor& input, const Tensor& weights, const Tensor& bias,
                      const Tensor& h, const Tensor& c) {
  check_cell(input, weights, bias, h, c);
  const c10::DeviceGuard guard(input.device());
  Tensor new_h = at::empty(h.sizes(), h.options());
  Tensor new_c = at::empty(c.sizes(), c.options());
  Tensor gates = product(join(h, input), weights.t());  // [B, 3S]
  launch_forward<Device>(gates, bias.contiguous(), c.contiguous(), new_h, new_c);
  return {new_h, new_c, gates};
}
// [/cell-forward]

// [cell-backward]
/// The gradients of cell_forward() that are `needed`. Autograd may pass any strides.
template <class Device>
Tensors5 cell_backward(const MaybeTensor& grad_new_h, const MaybeTensor& grad_new_c,
                       const Tensor& input, const Tensor& weights, const Tensor& bias,
                       const Tensor& h, const Tensor& c, const Tensor& gates, Needed needed) {
  check_cell_backward(grad_new_h, grad_new_c, input, weights, bias, h, c, gates);
  const c10::DeviceGuard guard(input.device());
  const Tensor grad_gates = at::empty(gates.sizes(), gates.options());
  const Tensor grad_c = needed[kC] ? at::empty(c.sizes(), c.options()) : Tensor();
  launch_backward<Device>(gates.contiguous(), bias.contiguous(), c.contiguous(),
                          contiguous_or_undefined(grad_new_h), contiguous_or_undefined(grad_new_c),
                          grad_gates, grad_c);

  const int64_t size = h.size(1);
  return {needed[kInput] ? product(grad_gates, weights.slice(1, size)) : Tensor(),
          needed[kWeights] ? product(grad_gates.t(), join(h, input)) : Tensor(),
          needed[kBias] ? Device::column_sum(grad_gates).view(bias.sizes()) : Tensor(),
          needed[kH] ? product(grad_gates, weights.slice(1, 0, size)) : Tensor(), grad_c};
}
// [/cell-backward]

}  // namespace lltm
