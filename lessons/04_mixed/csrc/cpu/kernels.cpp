#include "cpu/kernels.h"

#include <ATen/Parallel.h>
#include <ATen/Version.h>

#include <string>

#include "cpu/levels.h"

#ifndef INTRA_OP_PARALLEL
#error "at::parallel_for would run on one thread: compile this file with OpenMP"
#endif

namespace lltm::cpu {

// [choose]
const Level& current_level() {
  static const Level& level = []() -> const Level& {
#ifdef LLTM_X86_LEVELS
    const std::string capability = at::get_cpu_capability();
    if (capability == kLevelAVX512.name) return kLevelAVX512;
    if (capability == kLevelAVX2.name) return kLevelAVX2;
#endif
    return kLevelDEFAULT;
  }();
  return level;
}
// [/choose]

template <class T>
void Kernels<T>::relu(const T* x, T* y, int64_t count) {
  at::parallel_for(0, count, kReluGrain,
                   [&](int64_t begin, int64_t end) { loops<T>().relu(x, y, begin, end); });
}

template <class T>
void Kernels<T>::relu_backward(const T* grad_y, const T* y, T* grad_x, int64_t count) {
  at::parallel_for(0, count, kReluGrain, [&](int64_t begin, int64_t end) {
    loops<T>().relu_backward(grad_y, y, grad_x, begin, end);
  });
}

template <class T>
void Kernels<T>::forward(const ForwardArgs<T>& args) {
  at::parallel_for(0, args.batch, row_grain(args.size),
                   [&](int64_t begin, int64_t end) { loops<T>().forward(args, begin, end); });
}

template <class T>
void Kernels<T>::backward(const BackwardArgs<T>& args) {
  at::parallel_for(0, args.batch, row_grain(args.size),
                   [&](int64_t begin, int64_t end) { loops<T>().backward(args, begin, end); });
}

template struct Kernels<float>;
template struct Kernels<double>;
template struct Kernels<c10::Half>;
template struct Kernels<c10::BFloat16>;

}  // namespace lltm::cpu
