// Proves that lesson 02's kernels share their work, without timing anything. Floating-point
// exception flags belong to a thread: a signalling NaN in the last element raises FE_INVALID in the
// caller only if the caller computed that element itself.

#include <ATen/Parallel.h>
#include <gtest/gtest.h>

#include <cfenv>
#include <cmath>
#include <limits>
#include <vector>

#include "cpu/kernels.h"

namespace {

using Kernels = lltm::cpu::Kernels<float>;

class Threads : public testing::Test {
 protected:
  static constexpr int64_t kBatch = 1024, kSize = 128, kCount = kBatch * kSize;

  template <class Kernel>
  void expect_shared(const Kernel& kernel) {
    state.back() = std::numeric_limits<float>::signaling_NaN();
    for (const int threads : {2, 1}) {
      at::set_num_threads(threads);
      result.back() = 0;
      std::feclearexcept(FE_INVALID);
      kernel();
      EXPECT_EQ(std::fetestexcept(FE_INVALID) != 0, threads == 1) << threads << " threads";
      EXPECT_TRUE(std::isnan(result.back()));
    }
  }

  using Array = std::vector<float>;
  Array zeros = Array(3 * kCount), state = Array(kCount);
  Array result = Array(kCount), scratch = Array(3 * kCount);
};

TEST_F(Threads, ShareRelu) {
  expect_shared([&] { Kernels::relu(state.data(), result.data(), kCount); });
}

TEST_F(Threads, ShareTheForwardPass) {
  expect_shared([&] {
    Kernels::forward(
        {kBatch, kSize, zeros.data(), zeros.data(), state.data(), scratch.data(), result.data()});
  });
}

TEST_F(Threads, ShareTheBackwardPass) {
  expect_shared([&] {
    Kernels::backward({kBatch, kSize, zeros.data(), zeros.data(), state.data(), zeros.data(),
                       nullptr, scratch.data(), result.data()});
  });
}

}  // namespace
