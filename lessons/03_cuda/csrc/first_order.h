/// @file
/// Autograd for operators that have a first derivative in reverse mode and nothing more. The rest
/// is refused: left alone, autograd would take a kernel's result for a constant and return zeros.
#pragma once

#include "autograd.h"

namespace lltm {

/// Raises an error if any argument of `op` carries a tangent.
template <class... Tensors>
void refuse_forward_mode(const char* op, const Tensors&... tensors) {
  TORCH_CHECK_NOT_IMPLEMENTED(!has_tangent(tensors...), op,
                              ": forward mode (jvp) is not supported; lesson 04 adds it");
}

// [refuse]
/// Raises an error if the backward pass of `op` is itself being differentiated.
template <class... Tensors>
void refuse_second_order(const char* op, const Tensors&... tensors) {
  refuse_forward_mode(op, tensors...);
  TORCH_CHECK_NOT_IMPLEMENTED(
      !is_recorded(tensors...), op,
      ": double backward (create_graph=True) is not supported; lesson 04 adds it");
}
// [/refuse]

/// The Autograd kernels of the operators of `Ops`.
template <class Ops>
struct FirstOrder {
  /// For `relu`.
  static Tensor relu(const Tensor& x) {
    refuse_forward_mode("relu", x);
    return ReluFunction<Ops>::call(x);
  }

  /// For `relu_backward`.
  static Tensor relu_backward(const Tensor& grad, const Tensor& y) {
    refuse_second_order("relu", grad, y);
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    return Ops::relu_backward(grad, y);
  }

  /// For `lltm_cell_forward`.
  static Tensors3 cell_forward(const Tensor& input, const Tensor& weights, const Tensor& bias,
                               const Tensor& h, const Tensor& c) {
    refuse_forward_mode("lltm_cell", input, weights, bias, h, c);
    return CellFunction<Ops>::call(input, weights, bias, h, c);
  }

  /// For `lltm_cell_backward`.
  static Tensors5 cell_backward(const MaybeTensor& grad_new_h, const MaybeTensor& grad_new_c,
                                const Tensor& input, const Tensor& weights, const Tensor& bias,
                                const Tensor& h, const Tensor& c, const Tensor& gates,
                                Needed needed) {
    refuse_second_order("lltm_cell", grad_new_h.value_or(Tensor()), grad_new_c.value_or(Tensor()),
                        input, weights, bias, h, c);
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    return Ops::cell_backward(grad_new_h, grad_new_c, input, weights, bias, h, c, gates, needed);
  }
};

}  // namespace lltm
