/// @file
/// Moving 16 bytes with one instruction. These kernels wait on memory, not on arithmetic.
#pragma once

#include <cstdint>

#include "cuda/runtime.cuh"

namespace lltm::LLTM_CUDA {

// [pack]
/// The elements of type `T` in 16 bytes.
template <class T>
constexpr int kFullPack = 16 / sizeof(T);

/// `N` neighbouring elements. Its alignment is what lets the compiler move it in one piece.
template <class T, int N>
struct alignas(N * sizeof(T)) Pack {
  T values[N];  ///< The elements, as they are stored.

  /// Element `k`, in the type that arithmetic is done in.
  __device__ __forceinline__ Compute<T> get(int k) const {
    return static_cast<Compute<T>>(values[k]);
  }
  /// Rounds `value` to `T`, as element `k`.
  __device__ __forceinline__ void set(int k, Compute<T> value) {
    values[k] = static_cast<T>(value);
  }
};

/// Reads a pack. An address that is not aligned for it is a fault.
template <int N, class T>
__device__ __forceinline__ Pack<T, N> load(const T* from) {
  return *reinterpret_cast<const Pack<T, N>*>(from);
}

/// Writes a pack, under the same rule.
template <int N, class T>
__device__ __forceinline__ void store(T* to, const Pack<T, N>& pack) {
  *reinterpret_cast<Pack<T, N>*>(to) = pack;
}

/// Whether full packs may be used. A fresh tensor is aligned; a slice such as `x[1:]` is not.
template <class... T>
bool are_aligned(const T*... pointers) {
  return (... && (reinterpret_cast<uintptr_t>(pointers) % 16 == 0));
}
// [/pack]

}  // namespace lltm::LLTM_CUDA
