#include "python_module.h"

#include <torch/csrc/inductor/aoti_torch/c/shim.h>
#include <torch/csrc/stable/accelerator.h>
#include <torch/csrc/stable/library.h>

#include "cuda/launchers.h"
#include "operators.h"

namespace {

// [device]
// Selects a GPU for as long as it lives, and launches on PyTorch's current stream there. On any
// other stream, a kernel would race with the rest of the model and be left out of a CUDA graph.
class Gpu {
 public:
  explicit Gpu(torch::stable::DeviceIndex index) : guard_(index) {
    void* stream = nullptr;
    TORCH_ERROR_CODE_CHECK(aoti_torch_get_current_cuda_stream(index, &stream));
    stream_ = static_cast<CUstream_st*>(stream);
  }

  template <class T>
  void relu(const T* x, T* y, int64_t count) const {
    lltm::cuda::Launchers<T>::relu(x, y, count, stream_);
  }

  template <class T>
  void relu_backward(const T* grad_y, const T* y, T* grad_x, int64_t count) const {
    lltm::cuda::Launchers<T>::relu_backward(grad_y, y, grad_x, count, stream_);
  }

 private:
  torch::stable::accelerator::DeviceGuard guard_;
  CUstream_st* stream_;
};
// [/device]

}  // namespace

STABLE_TORCH_LIBRARY_IMPL(relu_stable, CUDA, m) {
  m.impl("relu", TORCH_BOX(&lltm::relu<Gpu>));
  m.impl("relu_backward", TORCH_BOX(&lltm::relu_backward<Gpu>));
}

PyMODINIT_FUNC PyInit__cuda() { return lltm::empty_module("_cuda"); }
