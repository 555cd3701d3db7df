/// @file
/// The autograd node for a whole sequence: one, however many steps there are.
#pragma once

#include "autograd.h"
#include "dispatch.h"

namespace lltm::sequence {

/// Calls the sequence's operators through the dispatcher.
struct Ops {
  /// Calls `lltm`.
  static Tensors3 lltm(const Tensor& input, const Tensor& weights, const Tensor& bias,
                       const Tensor& h, const Tensor& c) {
    static const auto op = find_operator<decltype(lltm)>("lltm_mixed::lltm");
    return op.call(input, weights, bias, h, c);
  }

  /// Calls `lltm_forward`.
  static Tensors5 forward(const Tensor& input, const Tensor& weights, const Tensor& bias,
                          const Tensor& h, const Tensor& c) {
    static const auto op = find_operator<decltype(forward)>("lltm_mixed::lltm_forward");
    return op.call(input, weights, bias, h, c);
  }

  /// Calls `lltm_backward`.
  static Tensors5 backward(const MaybeTensor& grad_output, const MaybeTensor& grad_h_n,
                           const MaybeTensor& grad_c_n, const Tensor& input, const Tensor& weights,
                           const Tensor& bias, const Tensor& h, const Tensor& c,
                           const Tensor& output, const Tensor& gates, const Tensor& cells,
                           Needed needed) {
    static const auto op = find_operator<decltype(backward)>("lltm_mixed::lltm_backward");
    return op.call(grad_output, grad_h_n, grad_c_n, input, weights, bias, h, c, output, gates,
                   cells, needed);
  }
};

/// Ties `lltm_forward` to `lltm_backward`.
struct Function : torch::autograd::Function<Function> {
  /// Runs the sequence, and saves its gates and cell states.
  static variable_list forward(AutogradContext* ctx, const Tensor& input, const Tensor& weights,
                               const Tensor& bias, const Tensor& h, const Tensor& c) {
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    const auto [output, h_n, c_n, gates, cells] = Ops::forward(input, weights, bias, h, c);
    ctx->save_for_backward({input, weights, bias, h, c, output, gates, cells});
    ctx->mark_non_differentiable({gates, cells});
    ctx->set_materialize_grads(false);
    return {output, h_n, c_n, gates, cells};
  }

  /// Calls the backward operator.
  static variable_list backward(AutogradContext* ctx, const variable_list& grads) {
    const auto saved = ctx->get_saved_variables();
    const Tensor &output = saved[5], &gates = saved[6], &cells = saved[7];
    return to_list(Ops::backward(grads[0], grads[1], grads[2], saved[kInput], saved[kWeights],
                                 saved[kBias], saved[kH], saved[kC], output, gates, cells,
                                 needed_gradients(*ctx)));
  }
};

}  // namespace lltm::sequence
