// The one file that nvcc compiles. It sees no framework at all.

#include "cuda/launchers.cuh"

namespace lltm::LLTM_CUDA {

template struct Launchers<float>;
template struct Launchers<double>;

}  // namespace lltm::LLTM_CUDA
