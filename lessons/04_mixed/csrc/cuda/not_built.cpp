// Takes the place of the CUDA kernels in a build without them, so that a CUDA tensor gets an error
// that names the fix, rather than the dispatcher's list of backends.

#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/library.h>

namespace {

void refuse(const c10::OperatorHandle& op, torch::jit::Stack* /*arguments*/) {
  TORCH_CHECK(false, op.schema().name(), ": got a CUDA tensor, but this package was built without ",
              "CUDA. Install a CUDA toolkit that matches torch.version.cuda, then rebuild: ",
              "pip install --no-build-isolation -C cmake.define.WITH_CUDA=ON .");
}

}  // namespace

TORCH_LIBRARY_IMPL(lltm_mixed, CUDA, m) {
  for (const char* name : {"relu", "relu_backward", "lltm_cell_forward", "lltm_cell_backward",
                           "lltm", "lltm_forward", "lltm_backward"}) {
    m.impl(name, torch::CppFunction::makeFromBoxedFunction<refuse>());
  }
}
