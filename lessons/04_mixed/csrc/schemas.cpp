#include <torch/library.h>

#include "fake.h"
#include "sequence/fake_kernels.h"

// [schemas]
// No device is named here. The files in cpu/ and cuda/ register themselves, if they are built.
TORCH_LIBRARY(lltm_mixed, m) {
  m.def("relu(Tensor x) -> Tensor");
  m.def(
      "lltm_cell(Tensor input, Tensor weights, Tensor bias, Tensor h, Tensor c)"
      " -> (Tensor, Tensor)");
  m.def(
      "lltm(Tensor input, Tensor weights, Tensor bias, Tensor h, Tensor c)"
      " -> (Tensor, Tensor, Tensor)");
  // [/schemas]

  // What autograd makes of them. A forward operator also returns what its backward one needs.
  m.def("relu_backward(Tensor grad, Tensor y) -> Tensor");
  m.def(
      "lltm_cell_forward(Tensor input, Tensor weights, Tensor bias, Tensor h, Tensor c)"
      " -> (Tensor, Tensor, Tensor)");
  m.def(
      "lltm_cell_backward(Tensor? grad_h, Tensor? grad_c, Tensor input, Tensor weights,"
      " Tensor bias, Tensor h, Tensor c, Tensor gates, bool[5] needed)"
      " -> (Tensor, Tensor, Tensor, Tensor, Tensor)");
  m.def(
      "lltm_forward(Tensor input, Tensor weights, Tensor bias, Tensor h, Tensor c)"
      " -> (Tensor, Tensor, Tensor, Tensor, Tensor)");
  m.def(
      "lltm_backward(Tensor? grad_output, Tensor? grad_h_n, Tensor? grad_c_n, Tensor input,"
      " Tensor weights, Tensor bias, Tensor h, Tensor c, Tensor output, Tensor gates, Tensor cells,"
      " bool[5] needed) -> (Tensor, Tensor, Tensor, Tensor, Tensor)");
}

TORCH_LIBRARY_IMPL(lltm_mixed, Meta, m) {
  m.impl("relu", lltm::fake::relu);
  m.impl("relu_backward", lltm::fake::relu_backward);
  m.impl("lltm_cell_forward", lltm::fake::cell_forward);
  m.impl("lltm_cell_backward", lltm::fake::cell_backward);
  m.impl("lltm", lltm::fake::sequence);
  m.impl("lltm_forward", lltm::fake::sequence_forward);
  m.impl("lltm_backward", lltm::fake::sequence_backward);
}
