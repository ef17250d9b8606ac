// Each workgroup of 256 sums its part of the n inputs.
#include "device.h"

constexpr int groupSize = 256;

extern "C" __global__ __launch_bounds__(256) void reduce(const float* in, float* sums, int n) {
  __shared__ float partial[groupSize];
  const int thread = threadIdx.x;
  const int index = blockIdx.x * groupSize + thread;

  partial[thread] = index < n ? in[index] : 0;
  __syncthreads();
  for (int half = groupSize / 2; half > 0; half /= 2) {
    if (thread < half)
      partial[thread] += partial[thread + half];
    __syncthreads();
  }
  if (thread == 0)
    sums[blockIdx.x] = partial[0];
}
