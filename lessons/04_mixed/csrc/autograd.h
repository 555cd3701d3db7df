/// @file
/// Autograd in C++: no Python runs between the forward and the backward kernel.
#pragma once

#include <ATen/core/LegacyTypeDispatch.h>
#include <torch/csrc/autograd/custom_function.h>

#include "dispatch.h"
#include "types.h"

namespace lltm {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// Whether a call with these arguments must be recorded for a backward pass.
template <class... Tensors>
bool is_recorded(const Tensors&... tensors) {
  return at::GradMode::is_enabled() && (... || tensors.requires_grad());
}

/// Whether any of these carries a forward-mode tangent.
template <class... Tensors>
bool has_tangent(const Tensors&... tensors) {
  return (... || tensors._fw_grad(/*level=*/0).defined());
}

/// The gradients that this backward pass asks for.
inline Needed needed_gradients(const AutogradContext& ctx) {
  Needed needed{};
  for (size_t i = 0; i < needed.size(); ++i) needed[i] = ctx.needs_input_grad(i);
  return needed;
}

/// The tensors of a tuple, as the list that autograd wants.
template <class Tuple>
variable_list to_list(const Tuple& tensors) {
  return std::apply([](const auto&... each) { return variable_list{each...}; }, tensors);
}

/// Ties `relu` to `relu_backward`. `Ops` is an instance of Operators.
template <class Ops>
struct ReluFunction : torch::autograd::Function<ReluFunction<Ops>> {
  /// The kernel for the Autograd key.
  static Tensor call(const Tensor& x) {
    if (is_recorded(x)) return ReluFunction::apply(x);
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    return Ops::relu(x);
  }

  /// Saves the result rather than `x`: the next layer will keep the result anyway.
  static Tensor forward(AutogradContext* ctx, const Tensor& x) {
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    Tensor y = Ops::relu(x);
    ctx->save_for_backward({y});
    return y;
  }

  /// Calls the backward operator.
  static variable_list backward(AutogradContext* ctx, const variable_list& grads) {
    return {Ops::relu_backward(grads[0], ctx->get_saved_variables()[0])};
  }
};

// [cell]
/// Ties `lltm_cell_forward` to `lltm_cell_backward`.
template <class Ops>
struct CellFunction : torch::autograd::Function<CellFunction<Ops>> {
  /// The kernel for the Autograd key. Inference does not pay for a node in the graph.
  static Tensors3 call(const Tensor& input, const Tensor& weights, const Tensor& bias,
                       const Tensor& h, const Tensor& c) {
    if (is_recorded(input, weights, bias, h, c)) {
      const auto results = CellFunction::apply(input, weights, bias, h, c);
      return {results[0], results[1], results[2]};
    }
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    return Ops::cell_forward(input, weights, bias, h, c);
  }

  /// Calls the same operator again, with autograd masked so that the call reaches the device.
  static variable_list forward(AutogradContext* ctx, const Tensor& input, const Tensor& weights,
                               const Tensor& bias, const Tensor& h, const Tensor& c) {
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    const auto [new_h, new_c, gates] = Ops::cell_forward(input, weights, bias, h, c);
    ctx->save_for_backward({input, weights, bias, h, c, gates});
    ctx->mark_non_differentiable({gates});
    ctx->set_materialize_grads(false);  // An unused output sends no gradient, rather than zeros.
    return {new_h, new_c, gates};
  }

  /// Calls the backward operator.
  static variable_list backward(AutogradContext* ctx, const variable_list& grads) {
    const auto saved = ctx->get_saved_variables();
    return to_list(Ops::cell_backward(grads[0], grads[1], saved[kInput], saved[kWeights],
                                      saved[kBias], saved[kH], saved[kC], saved.back(),
                                      needed_gradients(*ctx)));
  }
};
// [/cell]

}  // namespace lltm
