#include <torch/library.h>

#include "fake.h"

// [schemas]
TORCH_LIBRARY(lltm_cpp, m) {
  m.def("relu(Tensor x) -> Tensor");
  m.def("relu_backward(Tensor grad, Tensor y) -> Tensor");
  m.def(
      "lltm_cell(Tensor input, Tensor weights, Tensor bias, Tensor h, Tensor c)"
      " -> (Tensor, Tensor)");
  m.def(
      "lltm_cell_forward(Tensor input, Tensor weights, Tensor bias, Tensor h, Tensor c)"
      " -> (Tensor, Tensor, Tensor)");
  m.def(
      "lltm_cell_backward(Tensor? grad_h, Tensor? grad_c, Tensor input, Tensor weights,"
      " Tensor bias, Tensor h, Tensor c, Tensor gates, bool[5] needed)"
      " -> (Tensor, Tensor, Tensor, Tensor, Tensor)");
}
// [/schemas]

TORCH_LIBRARY_IMPL(lltm_cpp, Meta, m) {
  m.impl("relu", lltm::fake::relu);
  m.impl("relu_backward", lltm::fake::relu_backward);
  m.impl("lltm_cell_forward", lltm::fake::cell_forward);
  m.impl("lltm_cell_backward", lltm::fake::cell_backward);
}
