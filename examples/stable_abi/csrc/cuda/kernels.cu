// The one file that nvcc compiles. Of PyTorch it sees only the two 16-bit types.

#include <torch/headeronly/util/BFloat16.h>
#include <torch/headeronly/util/Half.h>

#include "cuda/launchers.h"
#include "cuda/relu.cuh"

namespace lltm::LLTM_CUDA {

constexpr unsigned kThreads = 256;

template <class T>
void Launchers<T>::relu(const T* x, T* y, int64_t count, CUstream_st* stream) {
  constexpr int kFull = kFullPack<T>;
  const bool packed = are_aligned(x, y);
  launch(packed ? &relu_kernel<T, kFull> : &relu_kernel<T, 1>,
         flat_geometry(count, packed ? kFull : 1, kThreads), stream, x, y, count);
}

template <class T>
void Launchers<T>::relu_backward(const T* grad_y, const T* y, T* grad_x, int64_t count,
                                 CUstream_st* stream) {
  constexpr int kFull = kFullPack<T>;
  const bool packed = are_aligned(grad_y, y, grad_x);
  launch(packed ? &relu_backward_kernel<T, kFull> : &relu_backward_kernel<T, 1>,
         flat_geometry(count, packed ? kFull : 1, kThreads), stream, grad_y, y, grad_x, count);
}

template struct Launchers<float>;
template struct Launchers<double>;
template struct Launchers<torch::headeronly::Half>;
template struct Launchers<torch::headeronly::BFloat16>;

}  // namespace lltm::LLTM_CUDA
