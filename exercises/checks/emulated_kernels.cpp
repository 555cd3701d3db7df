// Lesson 04's CUDA kernels under lesson 03's emulator. Launches are counted, to tell an operator
// that runs a CUDA kernel from one that still runs its CPU kernel.

#include <c10/macros/Export.h>

#include <atomic>

#include "emulator/emulator.h"

namespace {
std::atomic<int> launches;
}

extern "C" C10_EXPORT int take_launches() { return launches.exchange(0); }

// Inside namespace lltm, the name `emulator` now finds this first.
namespace lltm::emulator {

using ::emulator::dynamic_shared_memory;

template <class... Args>
void launch(Args... args) {
  ++launches;
  ::emulator::launch(args...);
}

}  // namespace lltm::emulator

#include "cuda/kernels.cu"  // NOLINT(bugprone-suspicious-include)
