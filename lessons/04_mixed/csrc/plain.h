/// @file
/// The operators again, in ATen operations that PyTorch can differentiate as often as it likes.
///
/// Double backward, forward mode and `torch.func` come here: they are right, at the speed of eager
/// PyTorch. Each function has the signature of the kernel that it stands for. The backward ones
/// ignore the saved gates, which are constants to autograd, and start again from the inputs.
#pragma once

#include "types.h"

namespace lltm::plain {

/// For `relu`.
Tensor relu(const Tensor& x);

/// For `relu_backward`.
Tensor relu_backward(const Tensor& grad, const Tensor& y);

/// For `lltm_cell_forward`.
Tensors3 cell_forward(const Tensor& input, const Tensor& weights, const Tensor& bias,
                      const Tensor& h, const Tensor& c);

/// For `lltm_cell_backward`.
Tensors5 cell_backward(const MaybeTensor& grad_new_h, const MaybeTensor& grad_new_c,
                       const Tensor& input, const Tensor& weights, const Tensor& bias,
                       const Tensor& h, const Tensor& c, const Tensor& gates, Needed needed);

/// For `lltm_forward`.
Tensors5 sequence_forward(const Tensor& input, const Tensor& weights, const Tensor& bias,
                          const Tensor& h, const Tensor& c);

/// For `lltm_backward`.
Tensors5 sequence_backward(const MaybeTensor& grad_output, const MaybeTensor& grad_h_n,
                           const MaybeTensor& grad_c_n, const Tensor& input, const Tensor& weights,
                           const Tensor& bias, const Tensor& h, const Tensor& c,
                           const Tensor& output, const Tensor& gates, const Tensor& cells,
                           Needed needed);

}  // namespace lltm::plain
