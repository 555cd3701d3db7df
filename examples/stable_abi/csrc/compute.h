/// @file
/// The precision of the arithmetic, on any device.
#pragma once

#include <type_traits>

namespace lltm {

/// The type that arithmetic is done in: `double` for doubles, `float` for everything else.
template <class T>
using Compute = std::conditional_t<std::is_same_v<T, double>, double, float>;

}  // namespace lltm
