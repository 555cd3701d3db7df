/// @file
/// The types that the operators take and return.
#pragma once

#include <ATen/core/Tensor.h>

#include <array>
#include <optional>
#include <tuple>

namespace lltm {

using at::Tensor;

/// An incoming gradient. It is absent if nothing used that output.
using MaybeTensor = std::optional<Tensor>;
/// Two results.
using Tensors2 = std::tuple<Tensor, Tensor>;
/// Three results.
using Tensors3 = std::tuple<Tensor, Tensor, Tensor>;
/// Five results. As gradients, those that nobody needs are left undefined, which is Python's None.
using Tensors5 = std::tuple<Tensor, Tensor, Tensor, Tensor, Tensor>;

/// The positions of the cell's arguments, and of their gradients.
enum Argument : unsigned char { kInput, kWeights, kBias, kH, kC };
/// Which gradients to compute, by Argument.
using Needed = std::array<bool, 5>;

}  // namespace lltm
