#include "cuda/device.h"
#include "register_device.h"
#include "sequence/stepwise.h"

// [register]
TORCH_LIBRARY_IMPL(lltm_mixed, CUDA, m) {
  lltm::register_device<lltm::sequence::Stepwise<lltm::cuda::Device>>(m);
}
// [/register]
