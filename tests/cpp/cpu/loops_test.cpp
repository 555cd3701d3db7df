// Lesson 02's vector loops: every tail length, in every element type.

#include "cpu/vector_loops.h"
#include "kernel_checks.h"

namespace {

using namespace lltm::cpu;

template <class T>
struct Loops : testing::Test {};
using Types = testing::Types<float, double, c10::Half, c10::BFloat16>;
TYPED_TEST_SUITE(Loops, Types);

TYPED_TEST(Loops, ReluWritesEveryElementAndNoOther) {
  using T = TypeParam;
  for (int64_t count = 1; count <= 40; ++count) {
    check_relu<T>(
        count, count % 2, [](const T* x, T* y, int64_t n) { relu_range(x, y, 0, n); },
        [](const T* g, const T* y, T* x, int64_t n) { relu_backward_range(g, y, x, 0, n); });
  }
}

TYPED_TEST(Loops, CellWritesEveryElementAndNoOther) {
  for (int64_t size = 1; size <= 40; ++size) {
    for (const Given given : {Given{}, Given{false, true, true}, Given{true, false, false}}) {
      check_cell<TypeParam>(
          3, size, size % 2, given, [](auto args) { forward_rows(args, 0, args.batch); },
          [](auto args) { backward_rows(args, 0, args.batch); });
    }
  }
}

}  // namespace
