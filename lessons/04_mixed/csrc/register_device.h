/// @file
/// Every kernel that a device must have, in one list.
#pragma once

#include <torch/library.h>

#include "operators.h"
#include "sequence/backward.h"
#include "sequence/forward.h"

namespace lltm {

// [register]
/// Registers the operators for one device. `Device` is as sequence::Stepwise describes it. A
/// device may bring its own way of running the cell.
template <class Device, auto CellForward = cell_forward<Device>,
          auto CellBackward = cell_backward<Device>>
void register_device(torch::Library& m) {
  m.impl("relu", relu<Device>);
  m.impl("relu_backward", relu_backward<Device>);
  m.impl("lltm_cell_forward", CellForward);
  m.impl("lltm_cell_backward", CellBackward);
  m.impl("lltm", sequence::infer<Device>);
  m.impl("lltm_forward", sequence::forward<Device>);
  m.impl("lltm_backward", sequence::backward<Device>);
}
// [/register]

}  // namespace lltm
