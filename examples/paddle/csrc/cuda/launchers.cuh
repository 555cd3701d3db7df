/// @file
/// The launchers' definitions: each picks a kernel and its geometry. They need no framework.
#pragma once

#include "cuda/column_sum.cuh"
#include "cuda/gates.cuh"
#include "cuda/launchers.h"
#include "cuda/relu.cuh"

namespace lltm::LLTM_CUDA {

// [relu]
template <class T>
void Launchers<T>::relu(const T* x, T* y, int64_t count, Options options) {
  constexpr int kFull = kFullPack<T>;
  const bool packed = are_aligned(x, y);
  launch(packed ? &relu_kernel<T, kFull> : &relu_kernel<T, 1>,
         flat_geometry(count, packed ? kFull : 1, options.threads), options.stream, x, y, count);
}
// [/relu]

template <class T>
void Launchers<T>::relu_backward(const T* grad_y, const T* y, T* grad_x, int64_t count,
                                 Options options) {
  constexpr int kFull = kFullPack<T>;
  const bool packed = are_aligned(grad_y, y, grad_x);
  launch(packed ? &relu_backward_kernel<T, kFull> : &relu_backward_kernel<T, 1>,
         flat_geometry(count, packed ? kFull : 1, options.threads), options.stream, grad_y, y,
         grad_x, count);
}

// [forward]
template <class T>
void Launchers<T>::forward(const ForwardArgs<T>& a, Options options) {
  constexpr int kFull = kFullPack<T>;
  // Unless a row is a whole number of packs, the next row and the next gate start unaligned.
  const bool packed = a.size % kFull == 0 && are_aligned(a.gates, a.bias, a.c, a.new_h, a.new_c);
  launch(packed ? &gates_forward_kernel<T, kFull> : &gates_forward_kernel<T, 1>,
         row_geometry(a.batch, a.size / (packed ? kFull : 1), options.threads), options.stream, a);
}
// [/forward]

template <class T>
void Launchers<T>::backward(const BackwardArgs<T>& a, Options options) {
  constexpr int kFull = kFullPack<T>;
  const bool packed = a.size % kFull == 0 && are_aligned(a.gates, a.bias, a.c, a.grad_new_h,
                                                         a.grad_new_c, a.grad_gates, a.grad_c);
  launch(packed ? &gates_backward_kernel<T, kFull> : &gates_backward_kernel<T, 1>,
         row_geometry(a.batch, a.size / (packed ? kFull : 1), options.threads), options.stream, a);
}

// [column-sum]
template <class T>
void Launchers<T>::column_sum(const T* matrix, T* sums, Compute<T>* scratch, int64_t rows,
                              int64_t columns, Options options) {
  const int64_t parts = scratch_rows(rows);
  if (parts == 0) {
    launch(&column_sum_kernel<T, T>, column_sum_geometry<T>(rows, columns, 1, options.threads),
           options.stream, matrix, sums, rows, columns);
    return;
  }
  // Blocks cannot wait for one another, so a tall matrix takes two launches.
  launch(&column_sum_kernel<T, Compute<T>>,
         column_sum_geometry<T>(rows, columns, parts, options.threads), options.stream, matrix,
         scratch, rows, columns);
  launch(&column_sum_kernel<Compute<T>, T>,
         column_sum_geometry<T>(parts, columns, 1, options.threads), options.stream, scratch, sums,
         parts, columns);
}
// [/column-sum]

}  // namespace lltm::LLTM_CUDA
