// Counts the low bytes of n inputs into 256 bins. Workgroups have 256 threads.
#include "device.h"

constexpr int binCount = 256;

extern "C" __global__ __launch_bounds__(256) void histogram(const unsigned* in, unsigned* bins,
                                                            int n) {
  __shared__ unsigned counts[binCount];
  const int thread = threadIdx.x;
  const int index = blockIdx.x * binCount + thread;

  counts[thread] = 0;
  __syncthreads();
  if (index < n)
    atomicAdd(&counts[in[index] % binCount], 1U);
  __syncthreads();
  if (const unsigned count = counts[thread])
    atomicAdd(&bins[thread], count);
}
