#include "device.h"
#include <passtrace/gpu_markers.h>

// A comment that no row names.
extern "C" __global__ void careless(int* out) {
  __shared__ int values[128], never[128];
  values[threadIdx.x] = out[threadIdx.x];
  int sum = values[127 - threadIdx.x];
  out[threadIdx.x] = sum + ((volatile int*)never)[threadIdx.x];
}

struct Five {
  float x[5];
};

extern "C" __global__ void marked(float* out) {
  __shared__ Five rows[256];
  sqtt_marker_enter("fill");
  rows[threadIdx.x * 2] = ((Five*)out)[threadIdx.x];
  sqtt_marker_exit("fill");
  __syncthreads();
  sqtt_marker_data("group", blockIdx.x + 3);
  out[threadIdx.x * 4] = rows[threadIdx.x < 8 ? threadIdx.x * 32 : 254].x[1];
}
