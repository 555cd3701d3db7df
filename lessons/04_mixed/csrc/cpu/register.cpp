#include <functional>
#include <string>

#include "cpu/device.h"
#include "cpu/levels.h"
#include "cpu/packed.h"
#include "cpu/tall_batch.h"
#include "register_device.h"
#include "sequence/stepwise.h"

namespace lltm::cpu {
namespace {

// [choose]
// The packed loops where they pay, and otherwise the ones that any device can use.
struct TunedDevice : Device {
  static std::function<void(const sequence::ForwardChunk&)> forward_loop(const Tensor& recurrent,
                                                                         const Tensor& bias,
                                                                         int64_t steps,
                                                                         int64_t batch) {
    if (!packing_pays(recurrent, steps, batch)) {
      return sequence::StepwiseForward<Device>(recurrent, bias);
    }
    if (recurrent.scalar_type() == at::kFloat) return PackedForward<float>(recurrent, bias);
    return PackedForward<double>(recurrent, bias);
  }
  // [/choose]

  static std::function<void(const sequence::BackwardChunk&)> backward_loop(const Tensor& recurrent,
                                                                           const Tensor& bias,
                                                                           int64_t steps,
                                                                           int64_t batch) {
    if (!packing_pays(recurrent, steps, batch)) {
      return sequence::StepwiseBackward<Device>(recurrent, bias);
    }
    if (recurrent.scalar_type() == at::kFloat) return PackedBackward<float>(recurrent, bias);
    return PackedBackward<double>(recurrent, bias);
  }
};

TORCH_LIBRARY_IMPL(lltm_mixed, CPU, m) {
  register_device<TunedDevice, cell_forward_in_parts, cell_backward_in_parts>(m);
}

TORCH_LIBRARY_FRAGMENT(lltm_mixed, m) {
  m.def("cpu_level() -> str", [] { return std::string(current_level().name); });
}

}  // namespace
}  // namespace lltm::cpu
