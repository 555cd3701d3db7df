// One more operator in lesson 02's namespace: softsign(x) = x / (1 + |x|).

#include <ATen/Dispatch.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/empty_like.h>
#include <torch/library.h>

#include <cmath>
#include <cstdint>

// [kernel]
namespace {

at::Tensor softsign(const at::Tensor& x) {
  const at::Tensor source = x.contiguous();
  at::Tensor y = at::empty_like(source, at::MemoryFormat::Contiguous);
  AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "softsign", [&] {
    const scalar_t* from = source.const_data_ptr<scalar_t>();
    scalar_t* to = y.mutable_data_ptr<scalar_t>();
    const int64_t count = y.numel();
    for (int64_t i = 0; i < count; ++i) to[i] = from[i] / (1 + std::abs(from[i]));
  });
  return y;
}

}  // namespace
// [/kernel]

// [register]
TORCH_LIBRARY_FRAGMENT(lltm_cpp, m) { m.def("softsign(Tensor x) -> Tensor"); }

TORCH_LIBRARY_IMPL(lltm_cpp, CPU, m) { m.impl("softsign", softsign); }
// [/register]
