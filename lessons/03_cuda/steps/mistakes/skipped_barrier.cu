// Wrong on purpose: some threads leave before a barrier.

#include <algorithm>

#include "practice.h"

// [kernel]
__global__ void reverse(const float* x, float* y, unsigned count) {
  __shared__ float tile[64];
  if (threadIdx.x >= count) return;  // Guard the accesses instead, and let everybody go on.
  tile[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  y[threadIdx.x] = tile[count - 1 - threadIdx.x];
}
// [/kernel]

int main() {
  const Array<float> x = sample(50);
  Array<float> y(50, NAN);
  run(reverse, {1, 64}, x.data(), y.data(), 50U);
  expect(std::equal(x.rbegin(), x.rend(), y.begin()), "y is x reversed");
}
