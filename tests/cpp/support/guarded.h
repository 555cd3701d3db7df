// An array that notices a kernel leaving part of it unwritten, or reaching outside it.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#endif

// Every element starts as NaN. Guard bytes lie on both sides: a write to them fails the test, and
// under AddressSanitizer so does a read.
template <class T>
class Guarded {
 public:
  // `shift` moves the array that many elements off 16-byte alignment.
  explicit Guarded(int64_t count, int shift = 0)
      : begin_(kGuardBytes + shift * sizeof(T)),
        end_(begin_ + count * sizeof(T)),
        bytes_(end_ + kGuardBytes, kGuard) {
    std::fill(bytes_.data() + begin_, bytes_.data() + end_, 0xFF);
    ASAN_POISON_MEMORY_REGION(bytes_.data(), begin_);
    ASAN_POISON_MEMORY_REGION(bytes_.data() + end_, kGuardBytes);
  }

  // Filled with numbers of unit scale.
  Guarded(int64_t count, int shift, std::mt19937& random) : Guarded(count, shift) {
    std::normal_distribution<float> normal;
    std::generate_n(data(), count, [&] { return static_cast<T>(normal(random)); });
  }

  Guarded(const Guarded&) = delete;
  Guarded& operator=(const Guarded&) = delete;

  ~Guarded() {
    ASAN_UNPOISON_MEMORY_REGION(bytes_.data(), bytes_.size());
    const auto intact = std::count(bytes_.data(), bytes_.data() + begin_, kGuard) +
                        std::count(bytes_.data() + end_, bytes_.data() + bytes_.size(), kGuard);
    EXPECT_EQ(static_cast<size_t>(intact), begin_ + kGuardBytes) << "guard bytes were overwritten";
  }

  T* data() { return reinterpret_cast<T*>(bytes_.data() + begin_); }
  double operator[](int64_t i) { return static_cast<double>(data()[i]); }

 private:
  static constexpr size_t kGuardBytes = 16384;
  static constexpr unsigned char kGuard = 0xA5;

  size_t begin_, end_;
  std::vector<unsigned char> bytes_;
};
