#include <torch/library.h>

#include "autocast.h"
#include "first_order.h"

// [register]
namespace {
constexpr char kPrefix[] = "lltm_cpp::";
using Ops = lltm::Operators<kPrefix>;
using Autograd = lltm::FirstOrder<Ops>;
}  // namespace

TORCH_LIBRARY_IMPL(lltm_cpp, Autograd, m) {
  m.impl("relu", Autograd::relu);
  m.impl("relu_backward", Autograd::relu_backward);
  m.impl("lltm_cell_forward", Autograd::cell_forward);
  m.impl("lltm_cell_backward", Autograd::cell_backward);
}

// Made of another operator, whose derivative, fake kernel and devices it inherits.
TORCH_LIBRARY_IMPL(lltm_cpp, CompositeImplicitAutograd, m) { m.impl("lltm_cell", Ops::cell); }
// [/register]

TORCH_LIBRARY_IMPL(lltm_cpp, AutocastCPU, m) {
  m.impl("lltm_cell", lltm::autocast<at::kCPU, Ops::cell>);
}
