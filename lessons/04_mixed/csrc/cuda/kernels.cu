// The one file that nvcc compiles. Of PyTorch it sees only the two 16-bit types.

#include <torch/headeronly/util/BFloat16.h>
#include <torch/headeronly/util/Half.h>

#include "cuda/launchers.cuh"

namespace lltm::LLTM_CUDA {

template struct Launchers<float>;
template struct Launchers<double>;
template struct Launchers<c10::Half>;
template struct Launchers<c10::BFloat16>;

}  // namespace lltm::LLTM_CUDA
