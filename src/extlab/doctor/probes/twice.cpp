// The operator of `extlab doctor --build`. It is only ever given one small, contiguous tensor.
#include <ATen/core/Tensor.h>
#include <torch/library.h>

TORCH_LIBRARY(extlab_doctor, m) { m.def("twice(Tensor x) -> Tensor"); }

TORCH_LIBRARY_IMPL(extlab_doctor, CPU, m) {
  m.impl("twice", [](const at::Tensor& x) { return x.mul(2); });
}

#ifdef WITH_CUDA
// Returns CUDA's message if the launch fails, and otherwise null.
const char* twice_in_place(float* x, int size);

TORCH_LIBRARY_IMPL(extlab_doctor, CUDA, m) {
  m.impl("twice", [](const at::Tensor& x) {
    at::Tensor y = x.clone();
    const char* error = twice_in_place(y.data_ptr<float>(), static_cast<int>(y.numel()));
    TORCH_CHECK(error == nullptr, "CUDA error: ", error);
    return y;
  });
}
#endif
