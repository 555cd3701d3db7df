// What a small CUDA program needs in order to run both on a GPU and under the emulator.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <stdexcept>
#include <vector>

#include "cuda/runtime.cuh"

using namespace lltm::LLTM_CUDA;

#ifdef LLTM_EMULATED

// An array that the host and kernels can both use. Its size is exact, so a sanitizer sees overruns.
template <class T>
using Array = std::vector<T>;

// The emulator has finished a launch by the time that it returns.
inline void wait_for_kernels() {}

#else

inline void throw_on_error(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

// The driver moves managed memory to whichever side touches it.
template <class T>
struct Managed {
  using value_type = T;
  Managed() = default;
  template <class Other>
  Managed(const Managed<Other>&) {}
  bool operator==(const Managed&) const = default;

  T* allocate(size_t count) {
    T* memory = nullptr;
    throw_on_error(cudaMallocManaged(&memory, count * sizeof(T)));
    return memory;
  }
  void deallocate(T* memory, size_t /*count*/) { cudaFree(memory); }
};

template <class T>
using Array = std::vector<T, Managed<T>>;

inline void wait_for_kernels() { throw_on_error(cudaDeviceSynchronize()); }

#endif

// kernel<<<blocks, threads, shared_bytes>>>(args...), then waits, so that the host can read
// results.
template <class... Params, class... Args>
void run(void (*kernel)(Params...), const Geometry& geometry, Args... args) {
  launch(kernel, geometry, /*stream=*/nullptr, args...);
  wait_for_kernels();
}

// Prints a claim if it holds, and ends the program if it does not.
inline void expect(bool holds, const char* claim) {
  std::printf("%s: %s\n", holds ? "ok" : "WRONG", claim);
  std::fflush(stdout);
  if (!holds) std::exit(1);
}

// Test data of both signs, in eighths, so that small sums are exact in any order.
template <class T = float>
Array<T> sample(int64_t count) {
  Array<T> values(count);
  for (int64_t i = 0; i < count; ++i) values[i] = static_cast<T>(i * 7 % 23 - 9) / 8;
  return values;
}

// Whether y = max(x, 0).
inline bool is_relu(const float* x, const float* y, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    if (y[i] != (x[i] < 0 ? 0 : x[i])) return false;
  }
  return true;
}

// An exception that nobody catches, such as a failed launch, ends the program with its message.
inline const auto kFormerHandler = std::set_terminate([] {
  try {
    if (const auto pending = std::current_exception()) std::rethrow_exception(pending);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
  }
  std::fflush(nullptr);
  std::_Exit(1);
});
