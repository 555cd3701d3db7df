#include <torch/library.h>

#include "cuda/device.h"
#include "operators.h"

// [register]
TORCH_LIBRARY_IMPL(lltm_cuda, CUDA, m) {
  using lltm::cuda::Device;
  m.impl("relu", lltm::relu<Device>);
  m.impl("relu_backward", lltm::relu_backward<Device>);
  m.impl("lltm_cell_forward", lltm::cell_forward<Device>);
  m.impl("lltm_cell_backward", lltm::cell_backward<Device>);
}
// [/register]
