/// @file
/// Argument checks. A kernel trusts its pointers and sizes.
#pragma once

#include <paddle/extension.h>

#include <cstdint>
#include <string>
#include <vector>

#include "errors.h"

namespace lltm {

/// The sizes of a tensor.
using Shape = std::vector<int64_t>;

/// A shape as an error message shows it.
inline std::string describe(const Shape& shape) {
  std::string text;
  for (const int64_t size : shape) text += (text.empty() ? "" : ", ") + std::to_string(size);
  return "[" + text + "]";
}

/// Checks that there are kernels for the dtype of `tensor`.
inline void check_dtype(const char* op, const char* name, const paddle::Tensor& tensor) {
  if (tensor.dtype() != paddle::DataType::FLOAT32 && tensor.dtype() != paddle::DataType::FLOAT64) {
    fail(op, ": expected ", name, " of dtype float32 or float64, but got ", tensor.dtype());
  }
}

/// Checks the number of dimensions, before any of them is read.
inline void expect_matrix(const char* name, const Shape& shape, const char* letters) {
  if (shape.size() != 2) {
    fail("lltm_cell: expected ", name, " of shape ", letters, ", but got ", describe(shape));
  }
}

/// Checks a shape. `letters` spells it, as in "(B, S)".
inline void expect_shape(const char* name, const Shape& shape, const char* letters,
                         const Shape& expected) {
  if (shape != expected) {
    fail("lltm_cell: expected ", name, " of shape ", letters, " = ", describe(expected),
         ", but got ", describe(shape));
  }
}

/// Checks the shapes of the cell's arguments against one another.
inline void check_shapes(const Shape& input, const Shape& weights, const Shape& bias,
                         const Shape& h, const Shape& c) {
  expect_matrix("input", input, "(B, I)");
  expect_matrix("h", h, "(B, S)");
  const int64_t size = h[1], gates = 3 * size;
  expect_shape("h", h, "(B, S)", {input[0], size});
  expect_shape("c", c, "(B, S)", {input[0], size});
  expect_shape("weights", weights, "(3S, S+I)", {gates, size + input[1]});
  expect_shape("bias", bias, "(3S,) or (1, 3S)", bias.size() == 2 ? Shape{1, gates} : Shape{gates});
}

/// Checks that an argument has the dtype and the place of `input`.
inline void check_like_input(const char* name, const paddle::Tensor& tensor,
                             const paddle::Tensor& input) {
  if (tensor.dtype() != input.dtype()) {
    fail("lltm_cell: expected ", name, " of dtype ", input.dtype(), ", like input, but got ",
         tensor.dtype());
  }
  if (tensor.place() != input.place()) {
    fail("lltm_cell: expected ", name, " on ", input.place(), ", like input, but got ",
         tensor.place());
  }
}

}  // namespace lltm
