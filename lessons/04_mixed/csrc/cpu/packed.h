/// @file
/// The CPU's own time loop. The rows of a batch never meet, so each thread takes its rows through
/// all the steps of a chunk: no barrier between steps, and the state stays in that core's cache.
#pragma once

#include <ATen/Parallel.h>
#include <ATen/ops/empty.h>

#include <algorithm>
#include <utility>

#include "cpu/levels.h"
#include "sequence/chunk.h"

namespace lltm::cpu {

// [pays]
/// Whether to use the loops of this file, for recurrent weights of [3S, S].
inline bool packing_pays(const Tensor& recurrent, int64_t steps, int64_t batch) {
  const bool has_product = (recurrent.scalar_type() == at::kFloat && loops<float>().add_product) ||
                           (recurrent.scalar_type() == at::kDouble && loops<double>().add_product);
  // Every thread reads all of the weights. If they overflow its cache and it has hardly any rows
  // to use them on, ATen does better by sharing the weights among the threads.
  constexpr int64_t kCacheBytes = 1 << 20, kLeastSteps = 4;
  const bool fits = recurrent.numel() * recurrent.element_size() <= kCacheBytes;
  return has_product && recurrent.numel() > 0 && steps >= kLeastSteps &&
         (fits || batch >= at::get_num_threads());
}
// [/pays]

// [pack]
/// A matrix of any strides, [K, N], as the panels of ProductArgs.
template <class T>
Tensor pack(const Tensor& matrix) {
  const int64_t depth = matrix.size(0), columns = matrix.size(1), width = loops<T>().panel_width;
  Tensor panels = at::empty({at::divup(columns, width), depth, width}, matrix.options());
  const auto from = matrix.accessor<const T, 2>();
  auto to = panels.accessor<T, 3>();
  at::parallel_for(0, panels.size(0), 1, [&](int64_t begin, int64_t end) {
    for (int64_t panel = begin; panel < end; ++panel) {
      const int64_t left = panel * width, used = std::min(width, columns - left);
      for (int64_t k = 0; k < depth; ++k) {
        T* line = to[panel][k].data();
        for (int64_t j = 0; j < used; ++j) line[j] = from[k][left + j];
        std::fill(line + used, line + width, T(0));
      }
    }
  });
  return panels;
}
// [/pack]

/// The steps of a tensor of shape [n, B, columns], from one batch row on.
template <class T>
class Steps {
 public:
  /// `T` is const for a tensor that is only read.
  Steps(const Tensor& tensor, int64_t row)
      : first_(tensor.accessor<T, 3>()[0][row].data()), stride_(tensor.stride(0)) {}
  /// The row's address at step `t`.
  T* operator[](int64_t t) const { return first_ + t * stride_; }

 private:
  T* first_;
  int64_t stride_;
};

// [forward]
/// Takes a chunk forward, as sequence::StepwiseForward does.
template <class T>
class PackedForward {
 public:
  /// Packs the weights, once for the whole sequence.
  PackedForward(const Tensor& recurrent, Tensor bias)
      : panels_(pack<T>(recurrent.t())), bias_(std::move(bias)) {}

  /// Runs the chunk's steps.
  void operator()(const sequence::ForwardChunk& chunk) const {
    const int64_t steps = chunk.gates.size(0), batch = chunk.h.size(0), size = chunk.h.size(1);
    const T *panels = panels_.const_data_ptr<T>(), *bias = bias_.const_data_ptr<T>();
    const Loops<T>& loop = loops<T>();
    at::parallel_for(0, batch, 1, [&](int64_t begin, int64_t end) {
      const int64_t rows = end - begin;
      const Steps<T> gates(chunk.gates, begin), c(chunk.cells, begin), output(chunk.output, begin);
      const T* h = chunk.h.const_data_ptr<T>() + begin * size;
      for (int64_t t = 0; t < steps; ++t) {
        loop.add_product({rows, size, 3 * size, h, panels, gates[t]});
        loop.forward({rows, size, gates[t], bias, c[t], output[t], c[t + 1]}, 0, rows);
        h = output[t];
      }
    });
  }

 private:
  Tensor panels_, bias_;
};
// [/forward]

/// Takes a chunk backward, as sequence::StepwiseBackward does.
template <class T>
class PackedBackward {
 public:
  /// Packs the weights, once for the whole sequence.
  PackedBackward(const Tensor& recurrent, Tensor bias)
      : panels_(pack<T>(recurrent)), bias_(std::move(bias)) {}

  /// Runs the chunk's steps, last first.
  void operator()(const sequence::BackwardChunk& chunk) const {
    const int64_t last = chunk.gates.size(0) - 1;
    const int64_t batch = chunk.grad_c.size(0), size = chunk.grad_c.size(1);
    const T *panels = panels_.const_data_ptr<T>(), *bias = bias_.const_data_ptr<T>();
    const Loops<T>& loop = loops<T>();
    at::parallel_for(0, batch, 1, [&](int64_t begin, int64_t end) {
      const int64_t rows = end - begin;
      const Steps<const T> gates(chunk.gates, begin), c(chunk.cells, begin);
      const Steps<T> grad_h(chunk.grad_h, begin), grad_gates(chunk.grad_gates, begin);
      T* grad_c = chunk.grad_c.mutable_data_ptr<T>() + begin * size;
      for (int64_t t = last; t >= 0; --t) {
        const T* used_h = t < last || chunk.last_h_is_used ? grad_h[t] : nullptr;
        loop.backward({rows, size, gates[t], bias, c[t], used_h, grad_c, grad_gates[t], grad_c}, 0,
                      rows);
        if (t > 0) loop.add_product({rows, 3 * size, size, grad_gates[t], panels, grad_h[t - 1]});
      }
    });
  }

 private:
  Tensor panels_, bias_;
};

}  // namespace lltm::cpu
