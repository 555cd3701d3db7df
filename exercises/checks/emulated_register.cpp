// Lesson 04's own CUDA registration, made to serve CPU tensors in place of the CPU kernels. So the
// whole path is the learner's: the operator, the device, the launcher and the kernel.

#include <torch/library.h>

#undef TORCH_LIBRARY_IMPL
#define TORCH_LIBRARY_IMPL(ns, key, m) _TORCH_LIBRARY_IMPL(ns, CPU, m, C10_UID)

namespace lltm {
namespace emulated {}
namespace cuda = emulated;
}  // namespace lltm

#include "cuda/register.cpp"  // NOLINT(bugprone-suspicious-include)
