// Compiled once for each level, with CPU_CAPABILITY set to its name.
//
// Include as little as possible here. The linker keeps one copy of each inline function, and if it
// kept this file's AVX copy of one that the baseline also calls, older CPUs would crash in it.

#include <c10/macros/Macros.h>

#include "cpu/levels.h"
#include "cpu/product.h"
#include "cpu/vector_loops.h"

namespace lltm::cpu {
namespace {

// [level]
template <class T>
constexpr Loops<T> make_loops() {
  Loops<T> loops{relu_range<T>, relu_backward_range<T>, forward_rows<T>, backward_rows<T>};
  // Our product needs real vector registers, and leaves the 16-bit types to ATen.
  if constexpr (sizeof(T) > 2 && at::vec::is_vec_specialized_for_v<T>) {
    loops.product = packed_product<T>;
    loops.panel_width = kPanelWidth<T>;
  }
  return loops;
}

}  // namespace

// constinit: a constructor would run on every CPU, as the library is loaded.
constinit const Level C10_CONCATENATE(kLevel, CPU_CAPABILITY){
    C10_STRINGIZE(CPU_CAPABILITY),
    {make_loops<float>(), make_loops<double>(), make_loops<c10::Half>(),
     make_loops<c10::BFloat16>()}};
// [/level]

}  // namespace lltm::cpu
