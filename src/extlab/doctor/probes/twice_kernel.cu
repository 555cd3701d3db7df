#include <cuda_runtime.h>

namespace {
__global__ void twice_kernel(float* x) { x[threadIdx.x] *= 2; }
}  // namespace

// The caller uses the default device and stream. A real operator must take both from PyTorch.
const char* twice_in_place(float* x, int size) {
  twice_kernel<<<1, size>>>(x);
  const cudaError_t status = cudaGetLastError();
  return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}
