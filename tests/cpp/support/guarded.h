// An array that notices a kernel leaving part of it unwritten, or reaching outside it.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <random>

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
        bytes_(new unsigned char[end_ + kGuardBytes]) {
    std::memset(bytes_.get(), kGuard, begin_);
    std::memset(bytes_.get() + begin_, 0xFF, end_ - begin_);
    std::memset(bytes_.get() + end_, kGuard, kGuardBytes);
    ASAN_POISON_MEMORY_REGION(bytes_.get(), begin_);
    ASAN_POISON_MEMORY_REGION(bytes_.get() + end_, kGuardBytes);
  }

  // Filled with numbers of unit scale.
  Guarded(int64_t count, int shift, std::mt19937& random) : Guarded(count, shift) {
    std::normal_distribution<float> normal;
    std::generate_n(data(), count, [&] { return static_cast<T>(normal(random)); });
  }

  Guarded(const Guarded&) = delete;
  Guarded& operator=(const Guarded&) = delete;

  ~Guarded() {
    ASAN_UNPOISON_MEMORY_REGION(bytes_.get(), end_ + kGuardBytes);
    const auto intact = std::count(bytes_.get(), bytes_.get() + begin_, kGuard) +
                        std::count(bytes_.get() + end_, bytes_.get() + end_ + kGuardBytes, kGuard);
    EXPECT_EQ(static_cast<size_t>(intact), begin_ + kGuardBytes) << "guard bytes were overwritten";
  }

  T* data() { return reinterpret_cast<T*>(bytes_.get() + begin_); }
  double operator[](int64_t i) { return static_cast<double>(data()[i]); }

 private:
  static constexpr size_t kGuardBytes = 16384;
  static constexpr unsigned char kGuard = 0xA5;

  size_t begin_, end_;
  std::unique_ptr<unsigned char[]> bytes_;
};
