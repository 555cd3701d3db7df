/// @file
/// Calling our own operators from C++. A call goes through the dispatcher, not straight to a
/// kernel, so that it finds the right device and `torch.compile` can trace it.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>

#include <string>

#include "types.h"

namespace lltm {

/// Looks an operator up by its full name. That is slow, so keep the result.
template <class Signature>
c10::TypedOperatorHandle<Signature> find_operator(const std::string& name) {
  return c10::Dispatcher::singleton().findSchemaOrThrow(name.c_str(), "").typed<Signature>();
}

/// The operators whose full names start with `Prefix`, such as "my_package::".
template <const char* Prefix>
struct Operators {
  // [call]
  /// Calls `relu`.
  static Tensor relu(const Tensor& x) {
    static const auto op = find_operator<decltype(relu)>(Prefix + std::string("relu"));
    return op.call(x);
  }
  // [/call]

  /// Calls `relu_backward`.
  static Tensor relu_backward(const Tensor& grad, const Tensor& y) {
    static const auto op =
        find_operator<decltype(relu_backward)>(Prefix + std::string("relu_backward"));
    return op.call(grad, y);
  }

  /// Calls `lltm_cell_forward`.
  static Tensors3 cell_forward(const Tensor& input, const Tensor& weights, const Tensor& bias,
                               const Tensor& h, const Tensor& c) {
    static const auto op =
        find_operator<decltype(cell_forward)>(Prefix + std::string("lltm_cell_forward"));
    return op.call(input, weights, bias, h, c);
  }

  /// Calls `lltm_cell_backward`.
  static Tensors5 cell_backward(const MaybeTensor& grad_new_h, const MaybeTensor& grad_new_c,
                                const Tensor& input, const Tensor& weights, const Tensor& bias,
                                const Tensor& h, const Tensor& c, const Tensor& gates,
                                Needed needed) {
    static const auto op =
        find_operator<decltype(cell_backward)>(Prefix + std::string("lltm_cell_backward"));
    return op.call(grad_new_h, grad_new_c, input, weights, bias, h, c, gates, needed);
  }

  /// The public `lltm_cell`: the forward operator, less what only the backward pass wants.
  static Tensors2 cell(const Tensor& input, const Tensor& weights, const Tensor& bias,
                       const Tensor& h, const Tensor& c) {
    auto [new_h, new_c, gates] = cell_forward(input, weights, bias, h, c);
    return {std::move(new_h), std::move(new_c)};
  }
};

}  // namespace lltm
