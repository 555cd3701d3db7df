/// @file
/// What the threads of one block share: their barriers, their shuffles and their memory.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "rendezvous.h"

namespace emulator {

/// The threads in a warp.
constexpr unsigned kWarpSize = 32;

/// Thrown through a kernel to stop a thread whose block has gone wrong.
struct Abandon {};

/// The state of the block that is running. Threads are numbered as CUDA numbers them, x first.
class Block {
 public:
  /// Dynamic shared memory has its exact size, so that AddressSanitizer sees an overrun.
  Block(unsigned threads, size_t shared_bytes)
      : shared_(shared_bytes, kPoison), everybody_(0, threads, [this](const Site& site) {
          if (site == kEnd) std::ranges::fill(shared_, kPoison);
        }) {
    for (unsigned first = 0; first < threads; first += kWarpSize) {
      warps_.emplace_back(first, std::min(kWarpSize, threads - first));
    }
  }

  /// The dynamic shared memory. Read before it is written, a floating-point number is NaN.
  void* shared() { return shared_.data(); }

  /// Waits for the whole block.
  void synchronize(unsigned thread, Site site) {
    // The warp is told as well, in case some of its lanes wait in a shuffle.
    warps_[thread / kWarpSize].lanes.arrive(thread, site);
    if (!everybody_.meet(thread, site)) throw Abandon{};
  }

  /// Waits at the end of the kernel, since the next block reuses the shared memory.
  void finish(unsigned thread) { synchronize(thread, kEnd); }

  /// Offers `bits` to the warp, and returns what lane `source` offered.
  uint64_t exchange(unsigned thread, Site site, uint64_t bits, unsigned source) {
    Warp& warp = warps_[thread / kWarpSize];
    warp.offered[thread % kWarpSize] = bits;
    if (!warp.lanes.meet(thread, site)) {
      everybody_.meet(thread, {"a failed shuffle"});  // Releases the rest of the block.
      throw Abandon{};
    }
    return warp.delivered[source];
  }

  /// Why the block was abandoned, or nothing.
  std::string failure() const {
    for (const Warp& warp : warps_) {
      if (!warp.lanes.disagreement().empty()) return warp.lanes.disagreement();
    }
    return everybody_.disagreement();
  }

 private:
  static constexpr std::byte kPoison{0xFF};
  static constexpr Site kEnd{"the end of the kernel"};

  struct Warp {
    Warp(unsigned first, unsigned count)
        : lanes(first, count, [this](const Site&) { delivered = offered; }) {
      offered.fill(~uint64_t{0});  // What a lane that does not exist delivers.
    }
    std::array<uint64_t, kWarpSize> offered{}, delivered{};
    Rendezvous lanes;
  };

  std::vector<std::byte> shared_;
  Rendezvous everybody_;
  std::deque<Warp> warps_;
};

}  // namespace emulator
