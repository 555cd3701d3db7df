#include <torch/library.h>

#include <string>

#include "fake.h"

namespace {

// Every operator exists twice: for CUDA tensors, and emulated for CPU tensors.
constexpr const char* kPrefixes[] = {"", "emulated_"};

constexpr const char* kSchemas[] = {
    "relu(Tensor x) -> Tensor",
    "relu_backward(Tensor grad, Tensor y) -> Tensor",
    ("lltm_cell(Tensor input, Tensor weights, Tensor bias, Tensor h, Tensor c)"
     " -> (Tensor, Tensor)"),
    ("lltm_cell_forward(Tensor input, Tensor weights, Tensor bias, Tensor h, Tensor c)"
     " -> (Tensor, Tensor, Tensor)"),
    ("lltm_cell_backward(Tensor? grad_h, Tensor? grad_c, Tensor input, Tensor weights,"
     " Tensor bias, Tensor h, Tensor c, Tensor gates, bool[5] needed)"
     " -> (Tensor, Tensor, Tensor, Tensor, Tensor)"),
};

void refuse_cpu(const c10::OperatorHandle& op, torch::jit::Stack* /*arguments*/) {
  TORCH_CHECK(false, op.schema().name(),
              ": expected CUDA tensors, but got them on the cpu device. ",
              "lltm_cuda.emulated runs the same kernels on CPU tensors, slowly; lesson 04 ",
              "(lltm_mixed) is fast on both devices.");
}

}  // namespace

TORCH_LIBRARY(lltm_cuda, m) {
  for (const std::string prefix : kPrefixes) {
    for (const char* schema : kSchemas) m.def((prefix + schema).c_str());
  }
}

TORCH_LIBRARY_IMPL(lltm_cuda, Meta, m) {
  for (const std::string prefix : kPrefixes) {
    m.impl((prefix + "relu").c_str(), lltm::fake::relu);
    m.impl((prefix + "relu_backward").c_str(), lltm::fake::relu_backward);
    m.impl((prefix + "lltm_cell_forward").c_str(), lltm::fake::cell_forward);
    m.impl((prefix + "lltm_cell_backward").c_str(), lltm::fake::cell_backward);
  }
}

TORCH_LIBRARY_IMPL(lltm_cuda, CPU, m) {
  for (const char* name : {"relu", "relu_backward", "lltm_cell_forward", "lltm_cell_backward"}) {
    m.impl(name, torch::CppFunction::makeFromBoxedFunction<refuse_cpu>());
  }
}
