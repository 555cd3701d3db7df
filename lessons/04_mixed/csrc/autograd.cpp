// Everything that lies between a call and its device's kernel: autocast, autograd and batching.
// An ordinary backward pass goes to the fused kernels, and anything beyond it to plain.h.

#include "autograd.h"

#include <torch/library.h>

#include "autocast.h"
#include "plain.h"
#include "sequence/function.h"

namespace lltm {
namespace {

constexpr char kPrefix[] = "lltm_mixed::";
using Ops = Operators<kPrefix>;

// [route]
// Whether forward mode or torch.func is watching a call. A C++ autograd node serves neither.
template <class... Tensors>
bool is_transformed(const Tensors&... tensors) {
  return has_tangent(tensors...) ||
         (... || tensors.key_set().has(c10::DispatchKey::FuncTorchGradWrapper));
}

// Whether a backward pass with these arguments is itself being differentiated.
template <class... Tensors>
bool is_higher_order(const Tensors&... tensors) {
  return is_recorded(tensors...) || is_transformed(tensors...);
}

Tensor relu(const Tensor& x) {
  return is_transformed(x) ? plain::relu(x) : ReluFunction<Ops>::call(x);
}

Tensor relu_backward(const Tensor& grad, const Tensor& y) {
  if (is_higher_order(grad, y)) return plain::relu_backward(grad, y);
  const at::AutoDispatchBelowADInplaceOrView below_autograd;
  return Ops::relu_backward(grad, y);
}
// [/route]

Tensors3 cell_forward(const Tensor& input, const Tensor& weights, const Tensor& bias,
                      const Tensor& h, const Tensor& c) {
  return is_transformed(input, weights, bias, h, c)
             ? plain::cell_forward(input, weights, bias, h, c)
             : CellFunction<Ops>::call(input, weights, bias, h, c);
}

Tensors5 cell_backward(const MaybeTensor& grad_h, const MaybeTensor& grad_c, const Tensor& input,
                       const Tensor& weights, const Tensor& bias, const Tensor& h, const Tensor& c,
                       const Tensor& gates, Needed needed) {
  if (is_higher_order(grad_h.value_or(Tensor()), grad_c.value_or(Tensor()), input, weights, bias, h,
                      c)) {
    return plain::cell_backward(grad_h, grad_c, input, weights, bias, h, c, gates, needed);
  }
  const at::AutoDispatchBelowADInplaceOrView below_autograd;
  return Ops::cell_backward(grad_h, grad_c, input, weights, bias, h, c, gates, needed);
}

Tensors5 sequence_forward(const Tensor& input, const Tensor& weights, const Tensor& bias,
                          const Tensor& h, const Tensor& c) {
  if (is_transformed(input, weights, bias, h, c)) {
    return plain::sequence_forward(input, weights, bias, h, c);
  }
  const auto results = sequence::Function::apply(input, weights, bias, h, c);
  return {results[0], results[1], results[2], results[3], results[4]};
}

// [sequence]
// Only a call that will be differentiated pays for keeping the gates.
Tensors3 whole_sequence(const Tensor& input, const Tensor& weights, const Tensor& bias,
                        const Tensor& h, const Tensor& c) {
  if (is_recorded(input, weights, bias, h, c) || is_transformed(input, weights, bias, h, c)) {
    const auto [output, h_n, c_n, gates, cells] = sequence_forward(input, weights, bias, h, c);
    return {output, h_n, c_n};
  }
  const at::AutoDispatchBelowADInplaceOrView below_autograd;
  return sequence::Ops::lltm(input, weights, bias, h, c);
}
// [/sequence]

Tensors5 sequence_backward(const MaybeTensor& grad_output, const MaybeTensor& grad_h,
                           const MaybeTensor& grad_c, const Tensor& input, const Tensor& weights,
                           const Tensor& bias, const Tensor& h, const Tensor& c,
                           const Tensor& output, const Tensor& gates, const Tensor& cells,
                           Needed needed) {
  if (is_higher_order(grad_output.value_or(Tensor()), grad_h.value_or(Tensor()),
                      grad_c.value_or(Tensor()), input, weights, bias, h, c)) {
    return plain::sequence_backward(grad_output, grad_h, grad_c, input, weights, bias, h, c, output,
                                    gates, cells, needed);
  }
  const at::AutoDispatchBelowADInplaceOrView below_autograd;
  return sequence::Ops::backward(grad_output, grad_h, grad_c, input, weights, bias, h, c, output,
                                 gates, cells, needed);
}

// [autocast]
template <c10::DeviceType Device>
void register_autocast(torch::Library& m) {
  m.impl("lltm_cell", autocast<Device, Ops::cell>);
  m.impl("lltm", autocast<Device, sequence::Ops::lltm>);
}

TORCH_LIBRARY_IMPL(lltm_mixed, AutocastCPU, m) { register_autocast<at::kCPU>(m); }
TORCH_LIBRARY_IMPL(lltm_mixed, AutocastCUDA, m) { register_autocast<at::kCUDA>(m); }
// [/autocast]

TORCH_LIBRARY_IMPL(lltm_mixed, Autograd, m) {
  m.impl("relu", relu);
  m.impl("relu_backward", relu_backward);
  m.impl("lltm_cell_forward", cell_forward);
  m.impl("lltm_cell_backward", cell_backward);
  m.impl("lltm", whole_sequence);
  m.impl("lltm_forward", sequence_forward);
  m.impl("lltm_backward", sequence_backward);
}

TORCH_LIBRARY_IMPL(lltm_mixed, CompositeImplicitAutograd, m) { m.impl("lltm_cell", Ops::cell); }

// A batch of incoming gradients: from vmap over a backward pass, or from is_grads_batched=True.
void register_batched_backward(torch::Library& m) {
  m.impl("relu_backward", plain::relu_backward);
  m.impl("lltm_cell_backward", plain::cell_backward);
  m.impl("lltm_backward", plain::sequence_backward);
}

TORCH_LIBRARY_IMPL(lltm_mixed, FuncTorchBatchedDecomposition, m) { register_batched_backward(m); }
TORCH_LIBRARY_IMPL(lltm_mixed, Batched, m) { register_batched_backward(m); }

}  // namespace
}  // namespace lltm
