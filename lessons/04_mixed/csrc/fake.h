/// @file
/// Fake kernels: the checks and the outputs' shapes, dtypes and strides, with no data. They serve
/// the meta device, and through it `torch.compile` and `torch.export`.
#pragma once

#include <ATen/ops/empty.h>
#include <ATen/ops/empty_like.h>

#include "checks.h"
#include "types.h"

namespace lltm::fake {

/// A contiguous tensor with the shape of `model`. `empty_like` would keep its strides too.
inline Tensor contiguous_like(const Tensor& model) {
  return at::empty_symint(model.sym_sizes(), model.options());
}

/// The five gradients, as far as they are needed.
inline Tensors5 gradients(const Tensor& input, const Tensor& weights, const Tensor& bias,
                          const Tensor& h, const Tensor& c, Needed needed) {
  const auto like = [&](Argument i, const Tensor& t) {
    return needed[i] ? contiguous_like(t) : Tensor();
  };
  return {like(kInput, input), like(kWeights, weights), like(kBias, bias), like(kH, h),
          like(kC, c)};
}

/// Stands for lltm::relu().
inline Tensor relu(const Tensor& x) {
  check_relu(x);
  return at::empty_like(x);
}

/// Stands for lltm::relu_backward().
inline Tensor relu_backward(const Tensor& grad, const Tensor& y) {
  check_relu_backward(grad, y);
  return at::empty_like(y);
}

// [cell]
/// Stands for lltm::cell_forward().
inline Tensors3 cell_forward(const Tensor& input, const Tensor& weights, const Tensor& bias,
                             const Tensor& h, const Tensor& c) {
  check_cell(input, weights, bias, h, c);
  return {contiguous_like(h), contiguous_like(c),
          at::empty_symint({h.sym_size(0), weights.sym_size(0)}, h.options())};
}
// [/cell]

/// Stands for lltm::cell_backward().
inline Tensors5 cell_backward(const MaybeTensor& grad_new_h, const MaybeTensor& grad_new_c,
                              const Tensor& input, const Tensor& weights, const Tensor& bias,
                              const Tensor& h, const Tensor& c, const Tensor& gates,
                              Needed needed) {
  check_cell_backward(grad_new_h, grad_new_c, input, weights, bias, h, c, gates);
  return gradients(input, weights, bias, h, c, needed);
}

}  // namespace lltm::fake
