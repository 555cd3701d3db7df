/// @file
/// The fused loops, as one thread runs them over its share of the work.
#pragma once

#include <ATen/cpu/vec/functional.h>
#include <ATen/cpu/vec/vec.h>

#include <cstdint>

#include "cell_math.h"
#include "cpu/vector_math.h"
#include "kernel_args.h"

namespace lltm::cpu {
inline namespace CPU_CAPABILITY {

/// The vector that elements of type `T` are computed in.
template <class T>
using Vec = Vectorized<Compute<T>>;

// [load-store]
/// Reads `count` elements, widening 16-bit ones. Nothing past them is touched.
template <class T>
LLTM_INLINE Vec<T> load(const T* from, int count) {
  if constexpr (sizeof(T) == 2) {
    if (count < Vec<T>::size()) {
      return std::get<0>(at::vec::convert_to_float<T>(Vectorized<T>::loadu(from, count)));
    }
    Vec<T> value;
    at::vec::load_to_float(from, value);
    return value;
  } else {
    return Vec<T>::loadu(from, count);
  }
}

/// Writes the first `count` lanes, rounding to `T`.
template <class T>
LLTM_INLINE void store(T* to, Vec<T> value, int count) {
  if constexpr (sizeof(T) == 2) {
    at::vec::convert_from_float<T>(value, value).store(to, count);
  } else {
    value.store(to, count);
  }
}
// [/load-store]

#if defined(__GNUC__)
/// Inlines everything that a function calls. A vector passed to a real call goes through memory.
#define LLTM_FLATTEN __attribute__((flatten))
#else
#define LLTM_FLATTEN
#endif

// [tail]
/// Calls `body(index, count)` for each whole vector in [begin, end), and once more for the tail.
/// Inlined, the first `count` is a constant, so whole vectors pay nothing for the tail.
template <class T, class Body>
LLTM_INLINE void for_each_vector(int64_t begin, int64_t end, const Body& body) {
  constexpr int kLanes = Vec<T>::size();
  int64_t i = begin;
  for (; i + kLanes <= end; i += kLanes) body(i, kLanes);
  const auto tail = static_cast<int>((end - begin) % kLanes);
  if (tail > 0) body(i, tail);
}
// [/tail]

// [relu]
/// y = max(x, 0) for the elements [begin, end). A NaN stays a NaN.
template <class T>
LLTM_FLATTEN void relu_range(const T* x, T* y, int64_t begin, int64_t end) {
  for_each_vector<T>(begin, end, [&](int64_t i, int count) {
    store(y + i, at::vec::clamp_min(load(x + i, count), Vec<T>(0)), count);
  });
}
// [/relu]

/// grad_x = (y <= 0 ? 0 : grad_y) for the elements [begin, end).
template <class T>
LLTM_FLATTEN void relu_backward_range(const T* grad_y, const T* y, T* grad_x, int64_t begin,
                                      int64_t end) {
  const Vec<T> zero(0);
  for_each_vector<T>(begin, end, [&](int64_t i, int count) {
    const Vec<T> is_off = load(y + i, count) <= zero;
    store(grad_x + i, Vec<T>::blendv(load(grad_y + i, count), zero, is_off), count);
  });
}

/// The three gates at one place in a row, with their bias added.
template <class T>
LLTM_INLINE Gates<Vec<T>> load_gates(const T* gates, const T* bias, int64_t size, int count) {
  return {load(gates, count) + load(bias, count),
          load(gates + size, count) + load(bias + size, count),
          load(gates + 2 * size, count) + load(bias + 2 * size, count)};
}

// [forward]
/// The forward pass for the batch rows [begin, end).
template <class T>
LLTM_FLATTEN void forward_rows(ForwardArgs<T> a, int64_t begin, int64_t end) {
  for (int64_t row = begin; row < end; ++row) {
    for_each_vector<T>(0, a.size, [&](int64_t column, int count) {
      const int64_t at_state = row * a.size + column;
      const int64_t at_gates = row * 3 * a.size + column;
      const auto z = load_gates(a.gates + at_gates, a.bias + column, a.size, count);
      const auto state = step(z, load(a.c + at_state, count));
      store(a.new_h + at_state, state.h, count);
      store(a.new_c + at_state, state.c, count);
    });
  }
}
// [/forward]

// [backward]
/// The backward pass for the batch rows [begin, end).
template <class T>
LLTM_FLATTEN void backward_rows(BackwardArgs<T> a, int64_t begin, int64_t end) {
  for (int64_t row = begin; row < end; ++row) {
    for_each_vector<T>(0, a.size, [&](int64_t column, int count) {
      const int64_t at_state = row * a.size + column;
      const int64_t at_gates = row * 3 * a.size + column;
      const auto z = load_gates(a.gates + at_gates, a.bias + column, a.size, count);
      const State<Vec<T>> incoming{a.grad_new_h ? load(a.grad_new_h + at_state, count) : Vec<T>(0),
                                   a.grad_new_c ? load(a.grad_new_c + at_state, count) : Vec<T>(0)};
      const auto grad =
          step_backward(z, load(a.c + at_state, count), incoming, a.grad_new_h != nullptr);
      store(a.grad_gates + at_gates, grad.z.input, count);
      store(a.grad_gates + at_gates + a.size, grad.z.output, count);
      store(a.grad_gates + at_gates + 2 * a.size, grad.z.candidate, count);
      if (a.grad_c) store(a.grad_c + at_state, grad.c, count);
    });
  }
}
// [/backward]

}  // namespace CPU_CAPABILITY
}  // namespace lltm::cpu
