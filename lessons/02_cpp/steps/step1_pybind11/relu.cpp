#include <ATen/ops/empty.h>           // at::empty, and at::Tensor
#include <torch/csrc/utils/pybind.h>  // pybind11, taught to convert tensors

at::Tensor relu(const at::Tensor& x) {
  TORCH_CHECK(x.is_cpu() && x.scalar_type() == at::kFloat,
              "relu: expected a float32 tensor on the CPU, but got ", x.toString());
  const at::Tensor source = x.contiguous();  // Copies only if it must.
  at::Tensor y = at::empty(x.sizes(), x.options());

  const float* from = source.const_data_ptr<float>();
  float* to = y.mutable_data_ptr<float>();
  for (int64_t i = 0, count = y.numel(); i < count; ++i) {
    to[i] = from[i] < 0 ? 0 : from[i];  // This way round, NaN stays NaN.
  }
  return y;
}

// The build defines TORCH_EXTENSION_NAME, which must be the name of the file that it makes.
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("relu", &relu, "max(x, 0)"); }
