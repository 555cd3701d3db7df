/// @file
/// Runs CUDA kernels on the host: one host thread for each thread of a block, one block at a time.
///
/// It needs only a C++20 compiler. What is not declared here (atomics, other warp operations,
/// `<<<...>>>`, `extern __shared__`) does not compile. It knows nothing of streams, of the device's
/// own mathematical functions, or of speed.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <latch>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>
#include <type_traits>
#include <vector>

#include "block.h"

// NOLINTBEGIN(bugprone-reserved-identifier): these are CUDA's names.
// [keywords]
#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __shared__ static  // One block runs at a time, so one copy serves.

/// The size of a grid or of a block, or a position in one.
struct dim3 {
  /// Dimensions that are left out are 1.
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  unsigned x, y, z;
};

inline thread_local dim3 threadIdx, blockIdx, blockDim, gridDim;
constexpr int warpSize = emulator::kWarpSize;
// [/keywords]

// Only the compiler knows the size of a static __shared__ array, so it enforces that limit.
// AddressSanitizer's own tables are larger, so not under that.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__)
#pragma GCC diagnostic error "-Wlarger-than=49152"
#endif

namespace emulator {

/// A launch that CUDA would refuse, or a barrier that some threads never reach.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The mask of a shuffle. Only the whole warp is supported; another mask does not compile.
struct FullMask {
  /// Checks the mask at compile time.
  consteval FullMask(unsigned mask) {
    if (mask != 0xFFFFFFFF) throw "the emulator supports only the mask 0xFFFFFFFF";
  }
};

namespace detail {

inline thread_local Block* block = nullptr;
inline thread_local unsigned thread = 0;
inline std::mutex one_launch_at_a_time;  // Launches share the static __shared__ arrays.

inline uint64_t volume(dim3 size) { return uint64_t{size.x} * size.y * size.z; }

inline dim3 position(uint64_t index, dim3 size) {
  return {static_cast<unsigned>(index % size.x), static_cast<unsigned>(index / size.x % size.y),
          static_cast<unsigned>(index / size.x / size.y)};
}

inline void require(const char* name, uint64_t value, uint64_t least, uint64_t most) {
  if (value >= least && value <= most) return;
  throw Error("invalid launch: " + std::string(name) + " is " + std::to_string(value) +
              ", but CUDA allows " + std::to_string(least) + " to " + std::to_string(most));
}

inline void check_limits(dim3 grid, dim3 threads, size_t shared_bytes) {
  require("grid.x", grid.x, 1, 2147483647);
  require("grid.y", grid.y, 1, 65535);
  require("grid.z", grid.z, 1, 65535);
  require("block.x", threads.x, 1, 1024);
  require("block.y", threads.y, 1, 1024);
  require("block.z", threads.z, 1, 64);
  require("the number of threads in a block", volume(threads), 1, 1024);
  require("the dynamic shared memory in bytes", shared_bytes, 0, 49152);
}

// Runs body(i) on `count` new threads. None begins until all exist: they wait for one another.
template <class Body>
void on_threads(unsigned count, const Body& body) {
  std::latch start(1);
  std::atomic<bool> all_exist = false;  // Atomic for the reason that Rendezvous::meetings_ gives.
  std::vector<std::jthread> threads;
  try {
    for (unsigned i = 0; i < count; ++i) {
      threads.emplace_back([&, i] {
        start.wait();
        if (all_exist) body(i);
      });
    }
  } catch (...) {
    start.count_down();
    throw;
  }
  all_exist = true;
  start.count_down();
}

// [run]
// Runs the blocks [first, last) of a grid.
template <class Kernel>
void run(dim3 grid, dim3 threads, size_t shared_bytes, uint64_t first, uint64_t last,
         const Kernel& kernel) {
  check_limits(grid, threads, shared_bytes);
  const std::scoped_lock lock(one_launch_at_a_time);
  const auto count = static_cast<unsigned>(volume(threads));
  Block state(count, shared_bytes);
  uint64_t failed_block = 0;
  on_threads(count, [&](unsigned i) {
    block = &state;
    thread = i;
    gridDim = grid;
    blockDim = threads;
    threadIdx = position(i, threads);
    for (uint64_t index = first; index < last; ++index) {
      blockIdx = position(index, grid);
      try {
        kernel();
        state.finish(i);
      } catch (const Abandon&) {
        if (i == 0) failed_block = index;
        return;
      }
    }
  });
  if (const auto failure = state.failure(); !failure.empty()) {
    throw Error("a barrier that some threads never reach: in block " +
                std::to_string(failed_block) + ", " + failure);
  }
}
// [/run]

}  // namespace detail

/// Does what `kernel<<<grid, threads, shared_bytes>>>(args...)` does, and waits for the result.
template <class... Params, class... Args>
void launch(void (*kernel)(Params...), dim3 grid, dim3 threads, size_t shared_bytes, Args... args) {
  detail::run(grid, threads, shared_bytes, 0, detail::volume(grid), [&] { kernel(args...); });
}

/// Runs one block of a launch, counting x first: a cheap way to try the far end of a huge grid.
template <class... Params, class... Args>
void launch_one_block(uint64_t index, void (*kernel)(Params...), dim3 grid, dim3 threads,
                      size_t shared_bytes, Args... args) {
  detail::require("the block's index", index, 0, detail::volume(grid) - 1);
  detail::run(grid, threads, shared_bytes, index, index + 1, [&] { kernel(args...); });
}

/// The running block's dynamic shared memory.
inline void* dynamic_shared_memory() { return detail::block->shared(); }

}  // namespace emulator

/// Waits until every thread of the block has reached this same call.
inline void __syncthreads(int line = __builtin_LINE()) {
  emulator::detail::block->synchronize(emulator::detail::thread, {"__syncthreads()", line});
}

/// The `value` of the lane `delta` places up, in groups of `width` lanes. A lane with none that far
/// up keeps its own.
template <class T>
  requires std::is_arithmetic_v<T> && (sizeof(T) <= sizeof(uint64_t))
T __shfl_down_sync(emulator::FullMask /*mask*/, T value, unsigned delta, int width = warpSize,
                   int line = __builtin_LINE()) {
  using emulator::detail::block, emulator::detail::thread;
  const unsigned lane = thread % emulator::kWarpSize;
  const auto group = static_cast<unsigned>(width);
  const unsigned source = lane % group + delta < group ? lane + delta : lane;
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  bits = block->exchange(thread, {"__shfl_down_sync()", line}, bits, source % emulator::kWarpSize);
  std::memcpy(&value, &bits, sizeof value);
  return value;
}
// NOLINTEND(bugprone-reserved-identifier)
