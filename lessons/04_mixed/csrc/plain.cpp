#include "plain.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/elu.h>
#include <ATen/ops/elu_backward.h>
#include <ATen/ops/sigmoid_backward.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/tanh_backward.h>
#include <ATen/ops/threshold_backward.h>
#include <ATen/ops/zeros_like.h>

#include <vector>

#include "checks.h"
#include "sequence/arguments.h"
#include "sequence/interrupt.h"

namespace lltm::plain {
namespace {

// Autocast has had its say by now, or the call is a backward pass, where it has none.
struct NoAutocast {
  c10::impl::ExcludeDispatchKeyGuard guard{c10::autocast_dispatch_keyset};
};

// The sum of two gradients, of which either may be absent.
Tensor accumulate(const Tensor& a, const Tensor& b) {
  if (!a.defined()) return b;
  return b.defined() ? a + b : a;
}

Tensor or_zeros(const Tensor& grad, const Tensor& like) {
  return grad.defined() ? grad : at::zeros_like(like);
}

// at::stack, which cannot know the shape of no tensors at all.
Tensor stack(const std::vector<Tensor>& steps, const Tensor& like, c10::SymInt columns) {
  if (!steps.empty()) return at::stack(steps);
  return like.new_empty_symint({0, like.sym_size(0), std::move(columns)});
}

// [step]
// One step, with everything that its backward pass needs.
struct Step {
  Step(const Tensor& input, const Tensor& weights, const Tensor& bias, const Tensor& h,
       const Tensor& c)
      : joined(at::cat({h, input}, 1)), gates(joined.mm(weights.t())) {
    const auto z = (gates + bias).chunk(3, 1);
    input_gate = z[0].sigmoid();
    output_gate = z[1].sigmoid();
    zc = z[2];
    candidate = at::elu(zc);
    new_c = c + candidate * input_gate;
    tanh_c = new_c.tanh();
    new_h = tanh_c * output_gate;
  }

  Tensors5 backward(const Tensor& grad_h, Tensor grad_c, const Tensor& weights, const Tensor& bias,
                    Needed needed) const {
    Tensor grad_zo;
    if (grad_h.defined()) {
      grad_c = accumulate(grad_c, at::tanh_backward(grad_h * output_gate, tanh_c));
      grad_zo = at::sigmoid_backward(grad_h * tanh_c, output_gate);
    }
    grad_c = or_zeros(grad_c, new_c);
    const Tensor grad_zi = at::sigmoid_backward(grad_c * candidate, input_gate);
    const Tensor grad_zc = at::elu_backward(grad_c * input_gate, 1, 1, 1, /*is_result=*/false, zc);
    const Tensor grad_z = at::cat({grad_zi, or_zeros(grad_zo, grad_zi), grad_zc}, 1);
    const auto size = new_c.sym_size(1);
    return {needed[kInput] ? grad_z.mm(weights.slice_symint(1, size)) : Tensor(),
            needed[kWeights] ? grad_z.t().mm(joined) : Tensor(),
            needed[kBias] ? grad_z.sum(0).view_as(bias) : Tensor(),
            needed[kH] ? grad_z.mm(weights.slice_symint(1, 0, size)) : Tensor(),
            needed[kC] ? grad_c.clone() : Tensor()};
  }

  Tensor joined, gates, input_gate, output_gate, zc, candidate, tanh_c, new_h, new_c;
};
// [/step]

std::vector<Step> run_steps(const Tensor& input, const Tensor& weights, const Tensor& bias,
                            Tensor h, Tensor c) {
  std::vector<Step> steps;
  sequence::Interrupts interrupts;
  for (const Tensor& x : input.unbind()) {
    const Step& step = steps.emplace_back(x, weights, bias, h, c);
    h = step.new_h;
    c = step.new_c;
    interrupts.poll();
  }
  return steps;
}

}  // namespace

Tensor relu(const Tensor& x) {
  check_relu(x);
  return x.relu();
}

Tensor relu_backward(const Tensor& grad, const Tensor& y) {
  check_relu_backward(grad, y);
  return at::threshold_backward(grad, y, 0);
}

Tensors3 cell_forward(const Tensor& input, const Tensor& weights, const Tensor& bias,
                      const Tensor& h, const Tensor& c) {
  check_cell(input, weights, bias, h, c);
  const NoAutocast no_autocast;
  const Step step(input, weights, bias, h, c);
  return {step.new_h, step.new_c, step.gates.detach()};
}

Tensors5 cell_backward(const MaybeTensor& grad_new_h, const MaybeTensor& grad_new_c,
                       const Tensor& input, const Tensor& weights, const Tensor& bias,
                       const Tensor& h, const Tensor& c, const Tensor& gates, Needed needed) {
  check_cell_backward(grad_new_h, grad_new_c, input, weights, bias, h, c, gates);
  const NoAutocast no_autocast;
  return Step(input, weights, bias, h, c)
      .backward(grad_new_h.value_or(Tensor()), grad_new_c.value_or(Tensor()), weights, bias,
                needed);
}

Tensors5 sequence_forward(const Tensor& input, const Tensor& weights, const Tensor& bias,
                          const Tensor& h, const Tensor& c) {
  sequence::check(input, weights, bias, h, c);
  const NoAutocast no_autocast;
  std::vector<Tensor> output, gates, cells{c};
  for (const Step& step : run_steps(input, weights, bias, h, c)) {
    output.push_back(step.new_h);
    gates.push_back(step.gates.detach());
    cells.push_back(step.new_c);
  }
  return {stack(output, h, h.sym_size(1)), (output.empty() ? h : output.back()).clone(),
          cells.back().clone(), stack(gates, h, weights.sym_size(0)), at::stack(cells).detach()};
}

Tensors5 sequence_backward(const MaybeTensor& grad_output, const MaybeTensor& grad_h_n,
                           const MaybeTensor& grad_c_n, const Tensor& input, const Tensor& weights,
                           const Tensor& bias, const Tensor& h, const Tensor& c,
                           const Tensor& output, const Tensor& gates, const Tensor& cells,
                           Needed needed) {
  sequence::check_backward(grad_output, grad_h_n, grad_c_n, input, weights, bias, h, c, output,
                           gates, cells);
  const NoAutocast no_autocast;
  const std::vector<Step> steps = run_steps(input, weights, bias, h, c);
  const Tensor all_incoming = grad_output.value_or(Tensor());
  const auto incoming =
      all_incoming.defined() ? all_incoming.unbind() : std::vector<Tensor>(steps.size());
  std::vector<Tensor> grad_input(steps.size());
  Tensor grad_weights, grad_bias;
  Tensor grad_h = grad_h_n.value_or(Tensor()), grad_c = grad_c_n.value_or(Tensor());
  Needed each_step = needed;
  each_step[kH] = each_step[kC] = true;  // They carry the gradient to the step before.
  sequence::Interrupts interrupts;
  for (size_t t = steps.size(); t-- > 0;) {
    Tensor weights_part, bias_part;
    std::tie(grad_input[t], weights_part, bias_part, grad_h, grad_c) =
        steps[t].backward(accumulate(grad_h, incoming[t]), grad_c, weights, bias, each_step);
    grad_weights = accumulate(grad_weights, weights_part);
    grad_bias = accumulate(grad_bias, bias_part);
    interrupts.poll();
  }
  return {needed[kInput] ? stack(grad_input, h, input.sym_size(2)) : Tensor(),
          needed[kWeights] ? or_zeros(grad_weights, weights) : Tensor(),
          needed[kBias] ? or_zeros(grad_bias, bias) : Tensor(),
          needed[kH] ? or_zeros(grad_h, h).clone() : Tensor(),
          needed[kC] ? or_zeros(grad_c, c).clone() : Tensor()};
}

}  // namespace lltm::plain
