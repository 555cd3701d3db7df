/// @file
/// The fake kernels for a whole sequence. None loops, so T can stay symbolic.
#pragma once

#include "fake.h"
#include "sequence/arguments.h"

namespace lltm::fake {

/// Stands for lltm::sequence::infer().
inline Tensors3 sequence(const Tensor& input, const Tensor& weights, const Tensor& bias,
                         const Tensor& h, const Tensor& c) {
  sequence::check(input, weights, bias, h, c);
  return {at::empty_symint({input.sym_size(0), h.sym_size(0), h.sym_size(1)}, h.options()),
          contiguous_like(h), contiguous_like(c)};
}

/// Stands for lltm::sequence::forward().
inline Tensors5 sequence_forward(const Tensor& input, const Tensor& weights, const Tensor& bias,
                                 const Tensor& h, const Tensor& c) {
  const auto [output, h_n, c_n] = sequence(input, weights, bias, h, c);
  const auto steps = input.sym_size(0), batch = h.sym_size(0), size = h.sym_size(1);
  return {output, h_n, c_n, at::empty_symint({steps, batch, 3 * size}, h.options()),
          at::empty_symint({steps + 1, batch, size}, h.options())};
}

/// Stands for lltm::sequence::backward().
inline Tensors5 sequence_backward(const MaybeTensor& grad_output, const MaybeTensor& grad_h_n,
                                  const MaybeTensor& grad_c_n, const Tensor& input,
                                  const Tensor& weights, const Tensor& bias, const Tensor& h,
                                  const Tensor& c, const Tensor& output, const Tensor& gates,
                                  const Tensor& cells, Needed needed) {
  sequence::check_backward(grad_output, grad_h_n, grad_c_n, input, weights, bias, h, c, output,
                           gates, cells);
  return gradients(input, weights, bias, h, c, needed);
}

}  // namespace lltm::fake
