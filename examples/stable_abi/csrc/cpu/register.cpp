#include "python_module.h"

#include <torch/csrc/stable/library.h>
#include <torch/csrc/stable/ops.h>

#include "cpu/relu.h"
#include "operators.h"

namespace {

// Fewer elements than this are not worth waking a thread for.
constexpr int64_t kGrain = 32768;

// Shares each kernel among PyTorch's own threads, so this library needs no OpenMP.
struct Cpu {
  explicit Cpu(torch::stable::DeviceIndex /*index*/) {}

  template <class T>
  void relu(const T* x, T* y, int64_t count) const {
    torch::stable::parallel_for(0, count, kGrain, [=](int64_t begin, int64_t end) {
      lltm::cpu::relu(x + begin, y + begin, end - begin);
    });
  }

  template <class T>
  void relu_backward(const T* grad_y, const T* y, T* grad_x, int64_t count) const {
    torch::stable::parallel_for(0, count, kGrain, [=](int64_t begin, int64_t end) {
      lltm::cpu::relu_backward(grad_y + begin, y + begin, grad_x + begin, end - begin);
    });
  }
};

}  // namespace

// [register]
STABLE_TORCH_LIBRARY_IMPL(relu_stable, CPU, m) {
  m.impl("relu", TORCH_BOX(&lltm::relu<Cpu>));
  m.impl("relu_backward", TORCH_BOX(&lltm::relu_backward<Cpu>));
}

PyMODINIT_FUNC PyInit__cpu() { return lltm::empty_module("_cpu"); }
// [/register]
