/// @file
/// What the fused kernels take, on any device. Every array is contiguous, and needs no more than
/// its element's alignment. B is the batch and S the hidden size.
#pragma once

#include <cstdint>
#include <type_traits>

namespace lltm {

/// The type that arithmetic is done in: `double` for doubles, `float` for everything else.
template <class T>
using Compute = std::conditional_t<std::is_same_v<T, double>, double, float>;

// [forward]
/// The arguments of the pass from the gates to the new state.
template <class T>
struct ForwardArgs {
  int64_t batch;   ///< B.
  int64_t size;    ///< S.
  const T* gates;  ///< [B, 3S]: the matrix product, without the bias.
  const T* bias;   ///< [3S].
  const T* c;      ///< [B, S].
  T* new_h;        ///< [B, S], written.
  T* new_c;        ///< [B, S], written.
};
// [/forward]

/// The arguments of the pass from the new state's gradients to those of the gates.
template <class T>
struct BackwardArgs {
  int64_t batch;        ///< B.
  int64_t size;         ///< S.
  const T* gates;       ///< [B, 3S], as in the forward pass.
  const T* bias;        ///< [3S].
  const T* c;           ///< [B, S]: the old cell state.
  const T* grad_new_h;  ///< [B, S], or null if the new h is unused.
  const T* grad_new_c;  ///< [B, S], or null if the new c is unused.
  T* grad_gates;        ///< [B, 3S], written.
  T* grad_c;            ///< [B, S], written unless it is null. May be the same as `grad_new_c`.
};

}  // namespace lltm
