#include <torch/library.h>

#include "cuda/device.h"
#include "operators.h"

// Under names of their own, so that nobody gets the emulator without asking for it.
TORCH_LIBRARY_IMPL(lltm_cuda, CPU, m) {
  using lltm::emulated::Device;
  m.impl("emulated_relu", lltm::relu<Device>);
  m.impl("emulated_relu_backward", lltm::relu_backward<Device>);
  m.impl("emulated_lltm_cell_forward", lltm::cell_forward<Device>);
  m.impl("emulated_lltm_cell_backward", lltm::cell_backward<Device>);
}
