#include <torch/library.h>

#include <string>

#include "autocast.h"
#include "first_order.h"

// Autograd knows nothing of devices: this is lesson 02's, for both sets of operators.
namespace {

constexpr char kCuda[] = "lltm_cuda::";
constexpr char kEmulated[] = "lltm_cuda::emulated_";

template <const char* Prefix>
void register_autograd(torch::Library& m) {
  using Autograd = lltm::FirstOrder<lltm::Operators<Prefix>>;
  const std::string prefix = Prefix;
  m.impl((prefix + "relu").c_str(), Autograd::relu);
  m.impl((prefix + "relu_backward").c_str(), Autograd::relu_backward);
  m.impl((prefix + "lltm_cell_forward").c_str(), Autograd::cell_forward);
  m.impl((prefix + "lltm_cell_backward").c_str(), Autograd::cell_backward);
}

}  // namespace

TORCH_LIBRARY_IMPL(lltm_cuda, Autograd, m) {
  register_autograd<kCuda>(m);
  register_autograd<kEmulated>(m);
}

TORCH_LIBRARY_IMPL(lltm_cuda, CompositeImplicitAutograd, m) {
  m.impl("lltm_cell", lltm::Operators<kCuda>::cell);
  m.impl("emulated_lltm_cell", lltm::Operators<kEmulated>::cell);
}

TORCH_LIBRARY_IMPL(lltm_cuda, AutocastCUDA, m) {
  m.impl("lltm_cell", lltm::autocast<at::kCUDA, lltm::Operators<kCuda>::cell>);
}

TORCH_LIBRARY_IMPL(lltm_cuda, AutocastCPU, m) {
  m.impl("emulated_lltm_cell", lltm::autocast<at::kCPU, lltm::Operators<kEmulated>::cell>);
}
