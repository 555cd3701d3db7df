// What lesson 04 registers for CUDA, with the emulator in the place of the GPU.

#include <torch/library.h>

#include "cuda/device.h"
#include "sequence/backward.h"
#include "sequence/forward.h"
#include "sequence/stepwise.h"

TORCH_LIBRARY(emulated_sequence, m) {
  using Device = lltm::sequence::Stepwise<lltm::emulated::Device>;
  m.def("lltm", lltm::sequence::infer<Device>);
  m.def("lltm_forward", lltm::sequence::forward<Device>);
  m.def("lltm_backward", lltm::sequence::backward<Device>);
}
