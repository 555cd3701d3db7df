#include <torch/csrc/stable/library.h>

// [schemas]
STABLE_TORCH_LIBRARY(relu_stable, m) {
  m.def("relu(Tensor x) -> Tensor");
  m.def("relu_backward(Tensor grad, Tensor y) -> Tensor");
}
// [/schemas]
