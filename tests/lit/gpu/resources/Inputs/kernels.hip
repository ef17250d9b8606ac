#include "device.h"

__device__ __attribute__((noinline)) float helper(const float* in) {
  return in[threadIdx.x] * in[3];
}

extern "C" __global__ __launch_bounds__(64) void tiled(const float* in, float* out) {
  __shared__ float tile[4096];
  for (unsigned i = threadIdx.x; i < 4096; i += 64)
    tile[i] = in[i];
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x * 7] + helper(in);
}

extern "C" __global__ __attribute__((amdgpu_num_vgpr(24))) void crowded(const volatile float* in,
                                                                        volatile float* out) {
  float kept[60];
#pragma unroll
  for (int i = 0; i < 60; ++i)
    kept[i] = in[threadIdx.x + i];
#pragma unroll
  for (int i = 0; i < 60; ++i)
    out[threadIdx.x + i] = kept[59 - i];
}
