/// @file
/// Argument checks. A kernel trusts its pointers and sizes, so everything is checked here first.
/// Sizes are read as `SymInt`, so that the same checks serve `torch.compile` with dynamic shapes.
#pragma once

#include "types.h"

namespace lltm {

// [checker]
/// Compares the arguments of one call with its first.
class Checker {
 public:
  /// Checks that the first argument, which must outlive this, has a dtype that we have kernels for.
  Checker(const char* op, const char* name, const Tensor& first)
      : op_(op), name_(name), first_(first) {
    const auto dtype = first.scalar_type();
    TORCH_CHECK(
        dtype == at::kFloat || dtype == at::kDouble || dtype == at::kHalf || dtype == at::kBFloat16,
        op, ": expected ", name, " of dtype float32, float64, float16 or bfloat16, but got ",
        dtype);
  }

  /// Checks an argument's device, dtype and shape. `letters` spells the shape, as in "(B, S)".
  void expect(const char* name, const Tensor& tensor, const char* letters,
              c10::SymIntArrayRef shape) const {
    TORCH_CHECK(tensor.device() == first_.device(), op_, ": expected ", name, " on the device of ",
                name_, ", ", first_.device(), ", but got ", tensor.device(),
                "; move them to one device with .to()");
    TORCH_CHECK(tensor.scalar_type() == first_.scalar_type(), op_, ": expected ", name,
                " to have the dtype of ", name_, ", ", first_.scalar_type(), ", but got ",
                tensor.scalar_type());
    TORCH_CHECK(tensor.sym_sizes() == shape, op_, ": expected ", name, " of shape ", letters, " = ",
                shape, ", but got ", tensor.sym_sizes(), "; ", name_, " has shape ",
                first_.sym_sizes());
  }
  // [/checker]

  /// The same, for a gradient that may be absent.
  void expect(const char* name, const MaybeTensor& tensor, const char* letters,
              c10::SymIntArrayRef shape) const {
    if (tensor && tensor->defined()) expect(name, *tensor, letters, shape);
  }

  /// Checks the number of dimensions, before any of them is read.
  void expect_rank(const char* name, const Tensor& tensor, const char* letters,
                   int64_t rank) const {
    TORCH_CHECK(tensor.dim() == rank, op_, ": expected ", name, " with ", rank, " dimensions, ",
                letters, ", but got shape ", tensor.sym_sizes());
  }

 private:
  const char* op_;
  const char* name_;
  const Tensor& first_;
};

/// Checks the parameters and the state against an input whose shape ends in (B, I).
inline void check_weights_and_state(const Checker& check, const Tensor& input,
                                    const Tensor& weights, const Tensor& bias, const Tensor& h,
                                    const Tensor& c) {
  check.expect_rank("weights", weights, "(3S, S+I)", 2);
  check.expect_rank("h", h, "(B, S)", 2);
  check.expect_rank("c", c, "(B, S)", 2);
  // S is put to the vote, so that the error names the odd one out.
  const auto size = weights.sym_size(0) == 3 * c.sym_size(1) ? c.sym_size(1) : h.sym_size(1);
  check.expect("h", h, "(B, S)", {input.sym_size(-2), size});
  check.expect("c", c, "(B, S)", {input.sym_size(-2), size});
  check.expect("weights", weights, "(3S, S+I)", {3 * size, size + input.sym_size(-1)});
  if (bias.dim() == 2) {
    check.expect("bias", bias, "(3S,) or (1, 3S)", {1, 3 * size});
  } else {
    check.expect("bias", bias, "(1, 3S) or (3S,)", {3 * size});
  }
}

/// Checks the argument of relu.
inline void check_relu(const Tensor& x) { const Checker check("relu", "x", x); }

/// Checks the arguments of relu's backward operator.
inline void check_relu_backward(const Tensor& grad, const Tensor& y) {
  Checker("relu_backward", "y", y).expect("grad", grad, "y.shape", y.sym_sizes());
}

/// Checks the arguments of the cell.
inline void check_cell(const Tensor& input, const Tensor& weights, const Tensor& bias,
                       const Tensor& h, const Tensor& c) {
  const Checker check("lltm_cell", "input", input);
  check.expect_rank("input", input, "(B, I)", 2);
  check_weights_and_state(check, input, weights, bias, h, c);
}

/// Checks the arguments of the cell's backward operator, which anybody can call.
inline void check_cell_backward(const MaybeTensor& grad_h, const MaybeTensor& grad_c,
                                const Tensor& input, const Tensor& weights, const Tensor& bias,
                                const Tensor& h, const Tensor& c, const Tensor& gates) {
  check_cell(input, weights, bias, h, c);
  const Checker check("lltm_cell_backward", "input", input);
  check.expect("grad_h", grad_h, "(B, S)", h.sym_sizes());
  check.expect("grad_c", grad_c, "(B, S)", h.sym_sizes());
  check.expect("gates", gates, "(B, 3S)", {h.sym_size(0), weights.sym_size(0)});
}

}  // namespace lltm
