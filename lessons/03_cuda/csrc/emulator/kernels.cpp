// The CUDA kernels' own source, for an ordinary compiler. The build defines LLTM_EMULATED.

#include "cuda/kernels.cu"  // NOLINT(bugprone-suspicious-include)
