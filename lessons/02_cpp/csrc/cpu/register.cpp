#include <torch/library.h>

#include "cpu/backward_in_parts.h"
#include "cpu/device.h"
#include "cpu/forward_in_parts.h"
#include "operators.h"

// [register]
TORCH_LIBRARY_IMPL(lltm_cpp, CPU, m) {
  using lltm::cpu::Device;
  m.impl("relu", lltm::relu<Device>);
  m.impl("relu_backward", lltm::relu_backward<Device>);
  m.impl("lltm_cell_forward", lltm::cpu::cell_forward_in_parts);
  m.impl("lltm_cell_backward", lltm::cpu::cell_backward_in_parts);
}
// [/register]
