/// @file
/// The cell for many rows and small weights.
///
/// Left to themselves, the products and the fused kernel each divide the gates among the threads in
/// their own way, and the gates travel from one core's cache to another's in between. Here each
/// thread takes its own rows through a whole pass. Inside it, ATen and our kernels use no others.
#pragma once

#include <ATen/Parallel.h>
#include <ATen/core/LegacyTypeDispatch.h>

#include <algorithm>
#include <vector>

#include "cpu/device.h"
#include "operators.h"

namespace lltm::cpu {

// [parts]
/// The parts to cut a batch into. Fewer than two means that it does not pay. The arguments have not
/// been checked yet.
inline int64_t count_parts(const Tensor& input, const Tensor& weights) {
  // 16-bit parts of the weights' gradient would be rounded before they are added.
  if (input.dim() != 2 || weights.dim() != 2 || input.element_size() == 2) return 1;
  // Each part reads all the weights and has its own gradient of them: its rows must outweigh that.
  const int64_t least_rows = std::max<int64_t>(2 * weights.size(1), 256);
  return std::min<int64_t>(at::get_num_threads(), input.size(0) / least_rows);
}

/// Calls `body(part, rows)` on a thread for each part. `rows(tensor)` is that part of a tensor.
template <class Body>
void for_each_part(int64_t batch, int64_t parts, const Body& body) {
  at::parallel_for(0, parts, 1, [&](int64_t begin, int64_t end) {
    const at::AutoDispatchBelowADInplaceOrView below_autograd;  // A worker does not inherit this.
    for (int64_t part = begin; part < end; ++part) {
      const int64_t first = part * batch / parts, count = (part + 1) * batch / parts - first;
      body(part, [&](const MaybeTensor& tensor) { return rows_of(tensor, first, count); });
    }
  });
}
// [/parts]

/// cell_forward(), in parts where that pays.
inline Tensors3 cell_forward_in_parts(const Tensor& input, const Tensor& weights,
                                      const Tensor& bias, const Tensor& h, const Tensor& c) {
  const int64_t parts = count_parts(input, weights);
  if (parts < 2) return cell_forward<Device>(input, weights, bias, h, c);

  check_cell(input, weights, bias, h, c);
  const Tensor new_h = at::empty(h.sizes(), h.options()), new_c = at::empty(c.sizes(), c.options());
  const Tensor gates = at::empty({h.size(0), weights.size(0)}, h.options());
  for_each_part(h.size(0), parts, [&](int64_t /*part*/, const auto& rows) {
    Tensor own_gates = rows(gates);
    at::mm_out(own_gates, join(rows(h), rows(input)), weights.t());
    launch_forward<Device>(own_gates, bias.contiguous(), rows(c).contiguous(), rows(new_h),
                           rows(new_c));
  });
  return {new_h, new_c, gates};
}

/// cell_backward(), in parts where that pays.
inline Tensors5 cell_backward_in_parts(const MaybeTensor& grad_new_h, const MaybeTensor& grad_new_c,
                                       const Tensor& input, const Tensor& weights,
                                       const Tensor& bias, const Tensor& h, const Tensor& c,
                                       const Tensor& gates, Needed needed) {
  const int64_t parts = count_parts(input, weights);
  if (parts < 2) {
    return cell_backward<Device>(grad_new_h, grad_new_c, input, weights, bias, h, c, gates, needed);
  }

  check_cell_backward(grad_new_h, grad_new_c, input, weights, bias, h, c, gates);
  const auto allocate = [&](Argument i, const Tensor& like) {
    return needed[i] ? at::empty(like.sizes(), like.options()) : Tensor();
  };
  const Tensor grad_input = allocate(kInput, input);
  const Tensor grad_h = allocate(kH, h), grad_c = allocate(kC, c);
  std::vector<Tensor> grad_weights(parts), grad_bias(parts);
  const int64_t size = h.size(1);
  for_each_part(h.size(0), parts, [&](int64_t part, const auto& rows) {
    const Tensor own_gates = rows(gates).contiguous(), grad_gates = at::empty_like(own_gates);
    launch_backward<Device>(own_gates, bias.contiguous(), rows(c).contiguous(),
                            contiguous_or_undefined(rows(grad_new_h)),
                            contiguous_or_undefined(rows(grad_new_c)), grad_gates, rows(grad_c));
    Tensor own_input = rows(grad_input), own_h = rows(grad_h);
    if (needed[kInput]) at::mm_out(own_input, grad_gates, weights.slice(1, size));
    if (needed[kH]) at::mm_out(own_h, grad_gates, weights.slice(1, 0, size));
    if (needed[kWeights]) grad_weights[part] = product(grad_gates.t(), join(rows(h), rows(input)));
    if (needed[kBias]) grad_bias[part] = Device::column_sum(grad_gates).view(bias.sizes());
  });
  for (int64_t part = 1; part < parts; ++part) {
    if (needed[kWeights]) grad_weights[0].add_(grad_weights[part]);
    if (needed[kBias]) grad_bias[0].add_(grad_bias[part]);
  }
  return {grad_input, grad_weights[0], grad_bias[0], grad_h, grad_c};
}

}  // namespace lltm::cpu
