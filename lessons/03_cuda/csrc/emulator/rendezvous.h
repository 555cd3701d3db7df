/// @file
/// A barrier that notices when threads reach it from different places.
#pragma once

#include <atomic>
#include <barrier>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace emulator {

/// A place in a kernel where a thread stops.
struct Site {
  std::string_view what;  ///< Such as "__syncthreads()".
  int line = 0;           ///< The line of the call, or 0.

  /// Whether two threads stopped in one place.
  bool operator==(const Site&) const = default;
  /// The place in words.
  std::string describe() const {
    return std::string(what) + (line > 0 ? " on line " + std::to_string(line) : "");
  }
};

/// Where the threads of a warp, or of a block, meet. A thread that leaves the kernel comes here
/// too, so nobody waits for ever: a barrier that it skipped shows as a disagreement.
class Rendezvous {
 public:
  /// For the threads [first, first + count). While all are stopped in one place, `action` runs.
  Rendezvous(unsigned first, unsigned count, std::function<void(const Site&)> action)
      : first_(first), sites_(count), action_(std::move(action)), barrier_(count, Compare{this}) {}

  /// Reports where a thread is, without waiting for the others.
  void arrive(unsigned thread, Site site) {
    sites_[thread - first_] = site;
    (void)barrier_.arrive();
  }

  /// Waits for the others, and returns whether they all stopped in the same place.
  bool meet(unsigned thread, Site site) {
    sites_[thread - first_] = site;
    barrier_.arrive_and_wait();
    (void)meetings_.load(std::memory_order_acquire);
    return disagreement_.empty();
  }

  /// Two threads that stopped in different places, or nothing.
  const std::string& disagreement() const { return disagreement_; }

 private:
  struct Compare {
    Rendezvous* self;
    void operator()() const noexcept {
      self->compare();
      self->meetings_.fetch_add(1, std::memory_order_release);
    }
  };

  std::string where(size_t i) const {
    return "thread " + std::to_string(first_ + i) + " is at " + sites_[i].describe();
  }

  void compare() {
    for (size_t i = 1; i < sites_.size(); ++i) {
      if (sites_[i] != sites_[0]) {
        disagreement_ = where(0) + " while " + where(i);
        return;
      }
    }
    action_(sites_[0]);
  }

  unsigned first_;
  std::vector<Site> sites_;
  std::function<void(const Site&)> action_;
  std::string disagreement_;
  // Not a mutex: that would order the threads, and hide their races from ThreadSanitizer.
  std::barrier<Compare> barrier_;
  // libstdc++ 16 waits inside its shared library, where ThreadSanitizer cannot look. This repeats
  // in plain sight the order that the barrier already gives.
  std::atomic<unsigned> meetings_ = 0;
};

}  // namespace emulator
