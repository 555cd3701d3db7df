// The CUDA kernels, emulated, through their own launchers and at several block sizes.

#include "cuda/launchers.cuh"
#include "kernel_checks.h"

#ifdef AT_PER_OPERATOR_HEADERS  // PyTorch's headers are at hand.
#include <torch/headeronly/util/BFloat16.h>
#include <torch/headeronly/util/Half.h>
using Types = testing::Types<float, double, c10::Half, c10::BFloat16>;
#else
using Types = testing::Types<float, double>;
#endif

namespace {

using lltm::emulated::Launchers;
using lltm::emulated::Options;

constexpr Options kOptions[] = {{.threads = 32}, {.threads = 64}, {.threads = 256}};

template <class T>
void check_relu_with(Options options, int64_t count, int shift) {
  check_relu<T>(
      count, shift, [&](auto... args) { Launchers<T>::relu(args..., options); },
      [&](auto... args) { Launchers<T>::relu_backward(args..., options); });
}

template <class T>
void check_cell_with(Options options, int64_t batch, int64_t size, int shift, Given given = {}) {
  check_cell<T>(
      batch, size, shift, given, [&](auto args) { Launchers<T>::forward(args, options); },
      [&](auto args) { Launchers<T>::backward(args, options); });
}

template <class T>
void check_column_sum(Options options, int64_t rows, int64_t columns) {
  SCOPED_TRACE(testing::Message() << rows << " x " << columns << ", threads " << options.threads);
  Guarded<T> matrix(rows * columns), sums(columns);
  Guarded<lltm::Compute<T>> scratch(lltm::emulated::scratch_rows(rows) * columns);
  // Small integers, so that the sum is exact in any order and a lost row shows.
  std::mt19937 random(4);
  for (int64_t i = 0; i < rows * columns; ++i) {
    matrix.data()[i] = static_cast<T>(static_cast<float>(random() % 5) - 2);
  }
  Launchers<T>::column_sum(matrix.data(), sums.data(), scratch.data(), rows, columns, options);
  for (int64_t j = 0; j < columns; ++j) {
    double want = 0;
    for (int64_t i = 0; i < rows; ++i) want += matrix[i * columns + j];
    ASSERT_EQ(sums[j], want) << "in column " << j;
  }
}

template <class T>
struct Kernels : testing::Test {};
TYPED_TEST_SUITE(Kernels, Types);

TYPED_TEST(Kernels, ReluWithTailsAndUnalignedPointers) {
  for (const Options options : kOptions) {
    for (const int64_t count : {7, 2051}) {
      for (const int shift : {0, 1}) check_relu_with<TypeParam>(options, count, shift);
    }
  }
}

TYPED_TEST(Kernels, CellWithOddSizesAndUnalignedPointers) {
  for (const Options options : kOptions) {
    check_cell_with<TypeParam>(options, 1, 1, 0);
    check_cell_with<TypeParam>(options, 5, 24, 0, {false, true, true});
    check_cell_with<TypeParam>(options, 5, 24, 1, {true, false, false});
    check_cell_with<TypeParam>(options, 3, 67, 0);
    check_cell_with<TypeParam>(options, 2, 264, 0);
  }
}

TYPED_TEST(Kernels, ColumnSumInOneLaunchAndInTwo) {
  for (const Options options : kOptions) {
    check_column_sum<TypeParam>(options, 1, 1);
    check_column_sum<TypeParam>(options, 37, 33);
    check_column_sum<TypeParam>(options, 401, 5);
  }
}

TEST(Kernels, LargestBlocks) {
  check_relu_with<float>({.threads = 1024}, 5001, 0);
  check_cell_with<float>({.threads = 1024}, 70, 64, 0);
  check_column_sum<float>({.threads = 1024}, 200, 3);
}

// A grid with fewer blocks than tiles makes each block reuse its shared memory.
TEST(Kernels, ColumnSumReusesItsTile) {
  constexpr int64_t kRows = 40, kColumns = 100;
  Guarded<float> matrix(kRows * kColumns), sums(kColumns);
  for (int64_t i = 0; i < kRows * kColumns; ++i)
    matrix.data()[i] = static_cast<float>(i % kColumns);
  auto geometry = lltm::emulated::column_sum_geometry<float>(kRows, kColumns, 1, 128);
  geometry.grid.x = 1;
  launch(&lltm::emulated::column_sum_kernel<float, float>, geometry, nullptr, matrix.data(),
         sums.data(), kRows, kColumns);
  for (int64_t j = 0; j < kColumns; ++j) ASSERT_EQ(sums[j], j * kRows);
}

}  // namespace
