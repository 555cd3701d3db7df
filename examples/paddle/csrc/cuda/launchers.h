/// @file
/// The host's view of the CUDA kernels: pointers, sizes and a stream. An ordinary compiler can read
/// this file, so nvcc never has to read ATen.
#pragma once

#include <cstdint>

#include "kernel_args.h"

// The kernels may be compiled twice into one library, so each build has its own namespace.
#ifdef LLTM_EMULATED
#define LLTM_CUDA emulated
#else
#define LLTM_CUDA cuda
#endif

struct CUstream_st;

namespace lltm::LLTM_CUDA {

/// Where and how a kernel is launched.
struct Options {
  CUstream_st* stream = nullptr;  ///< A `cudaStream_t`.
  unsigned threads = 256;         ///< The most threads in a block: a power of two, 32 to 1024.
};

/// The launchers for one element type: `float`, `double`, `c10::Half` or `c10::BFloat16`. None
/// waits for its kernel. Sizes must not be 0. A launch that fails throws `std::runtime_error`.
template <class T>
struct Launchers {
  /// y = max(x, 0) for `count` elements.
  static void relu(const T* x, T* y, int64_t count, Options options);
  /// The gradient of relu(), from its result.
  static void relu_backward(const T* grad_y, const T* y, T* grad_x, int64_t count, Options options);
  /// From the gates to the new state.
  static void forward(const ForwardArgs<T>& args, Options options);
  /// From the new state's gradients to those of the gates.
  static void backward(const BackwardArgs<T>& args, Options options);
  /// Adds up the rows of `matrix`, [rows, columns], into `sums`, [columns], with the same bits on
  /// every run. `scratch` is [scratch_rows(rows), columns].
  static void column_sum(const T* matrix, T* sums, Compute<T>* scratch, int64_t rows,
                         int64_t columns, Options options);
};

/// The rows of scratch memory that Launchers::column_sum() needs. A short matrix needs none.
constexpr int64_t scratch_rows(int64_t rows) {
  constexpr int64_t kRowsPerBlock = 128, kMost = 128;
  const int64_t blocks = rows / kRowsPerBlock;
  if (blocks < 2) return 0;
  return blocks < kMost ? blocks : kMost;
}

}  // namespace lltm::LLTM_CUDA
