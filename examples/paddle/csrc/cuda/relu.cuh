/// @file
/// relu over a flat array, `N` elements to a thread.
#pragma once

#include <cstdint>

#include "cuda/pack.cuh"

namespace lltm::LLTM_CUDA {

// [grid-stride]
/// This thread's place in the grid. The cast comes first: the product can overflow 32 bits.
__device__ __forceinline__ int64_t thread_index() {
  return static_cast<int64_t>(blockIdx.x) * blockDim.x + threadIdx.x;
}

/// The threads in the grid.
__device__ __forceinline__ int64_t thread_count() {
  return static_cast<int64_t>(gridDim.x) * blockDim.x;
}
// [/grid-stride]

// [forward]
/// relu of one pack.
template <int N, class T>
__device__ __forceinline__ void relu_pack(const T* x, T* y) {
  Pack<T, N> pack = load<N>(x);
  for (int k = 0; k < N; ++k) {
    if (pack.get(k) < 0) pack.set(k, 0);  // Not fmax, which would turn NaN into 0.
  }
  store(y, pack);
}

/// y = max(x, 0). Whole packs go in a grid-stride loop, then the first threads take the tail.
template <class T, int N>
__global__ void relu_kernel(const T* x, T* y, int64_t count) {
  const int64_t packs = count / N;
  for (int64_t i = thread_index(); i < packs; i += thread_count()) {
    relu_pack<N>(x + i * N, y + i * N);
  }
  const int64_t tail = packs * N + thread_index();
  if (tail < count) relu_pack<1>(x + tail, y + tail);
}
// [/forward]

/// The gradient of relu for one pack.
template <int N, class T>
__device__ __forceinline__ void relu_backward_pack(const T* grad_y, const T* y, T* grad_x) {
  const Pack<T, N> result = load<N>(y);
  Pack<T, N> grad = load<N>(grad_y);
  for (int k = 0; k < N; ++k) {
    if (result.get(k) <= 0) grad.set(k, 0);
  }
  store(grad_x, grad);
}

/// grad_x = (y <= 0 ? 0 : grad_y).
template <class T, int N>
__global__ void relu_backward_kernel(const T* grad_y, const T* y, T* grad_x, int64_t count) {
  const int64_t packs = count / N;
  for (int64_t i = thread_index(); i < packs; i += thread_count()) {
    relu_backward_pack<N>(grad_y + i * N, y + i * N, grad_x + i * N);
  }
  const int64_t tail = packs * N + thread_index();
  if (tail < count) relu_backward_pack<1>(grad_y + tail, y + tail, grad_x + tail);
}

/// One thread for each pack, and one block at least for the tail.
inline Geometry flat_geometry(int64_t count, int pack, unsigned threads) {
  // No more warps than there is work for, but always enough lanes for a tail.
  const int64_t warps = (count / pack + 32) / 32;
  const auto block = static_cast<unsigned>(warps * 32 < threads ? warps * 32 : threads);
  return {count_blocks(count, int64_t{block} * pack), block};
}

}  // namespace lltm::LLTM_CUDA
