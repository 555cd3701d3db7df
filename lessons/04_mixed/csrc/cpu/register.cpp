#include <functional>
#include <string>

#include "cpu/backward_in_parts.h"
#include "cpu/device.h"
#include "cpu/forward_in_parts.h"
#include "cpu/levels.h"
#include "cpu/packed.h"
#include "register_device.h"
#include "sequence/stepwise.h"

namespace lltm::cpu {
namespace {

// The packed loop where it pays, and otherwise the one that any device can use.
template <class Chunk, template <class> class Packed, class Stepwise>
std::function<void(const Chunk&)> choose(const Parameters& parameters, int64_t steps,
                                         int64_t batch) {
  if (!packing_pays(parameters, steps, batch)) return Stepwise(parameters);
  if (parameters.bias.scalar_type() == at::kFloat) return Packed<float>(parameters, batch);
  return Packed<double>(parameters, batch);
}

struct TunedDevice : Device {
  static constexpr auto forward_loop =
      choose<sequence::ForwardChunk, PackedForward, sequence::StepwiseForward<Device>>;
  static constexpr auto backward_loop =
      choose<sequence::BackwardChunk, PackedBackward, sequence::StepwiseBackward<Device>>;
};

TORCH_LIBRARY_IMPL(lltm_mixed, CPU, m) {
  register_device<TunedDevice, cell_forward_in_parts, cell_backward_in_parts>(m);
}

TORCH_LIBRARY_FRAGMENT(lltm_mixed, m) {
  m.def("cpu_level() -> str", [] { return std::string(current_level().name); });
}

}  // namespace
}  // namespace lltm::cpu
