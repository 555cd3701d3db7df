#include "cpu/kernels.h"

#include <ATen/Parallel.h>

#include "cpu/vector_loops.h"

#ifndef INTRA_OP_PARALLEL
#error "at::parallel_for would run on one thread: compile this file with OpenMP"
#endif

namespace lltm::cpu {

template <class T>
void Kernels<T>::relu(const T* x, T* y, int64_t count) {
  at::parallel_for(0, count, kReluGrain,
                   [&](int64_t begin, int64_t end) { relu_range(x, y, begin, end); });
}

template <class T>
void Kernels<T>::relu_backward(const T* grad_y, const T* y, T* grad_x, int64_t count) {
  at::parallel_for(0, count, kReluGrain, [&](int64_t begin, int64_t end) {
    relu_backward_range(grad_y, y, grad_x, begin, end);
  });
}

// [threads]
template <class T>
void Kernels<T>::forward(const ForwardArgs<T>& args) {
  at::parallel_for(0, args.batch, row_grain(args.size),
                   [&](int64_t begin, int64_t end) { forward_rows(args, begin, end); });
}
// [/threads]

template <class T>
void Kernels<T>::backward(const BackwardArgs<T>& args) {
  at::parallel_for(0, args.batch, row_grain(args.size),
                   [&](int64_t begin, int64_t end) { backward_rows(args, begin, end); });
}

template struct Kernels<float>;
template struct Kernels<double>;
template struct Kernels<c10::Half>;
template struct Kernels<c10::BFloat16>;

}  // namespace lltm::cpu
