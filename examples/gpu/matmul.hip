// c = a * b for n x n matrices, where n is a multiple of 16. Workgroups are 16 x 16.
#include "device.h"

#include <passtrace/gpu_markers.h>

constexpr int tileSize = 16;

extern "C" __global__ __launch_bounds__(256) void matmul(const float* a, const float* b, float* c,
                                                         int n) {
  __shared__ float tileA[tileSize][tileSize];
  __shared__ float tileB[tileSize][tileSize];
  const int x = threadIdx.x, y = threadIdx.y;
  const int column = blockIdx.x * tileSize + x;
  const int row = blockIdx.y * tileSize + y;

  float sum = 0;
  for (int start = 0; start < n; start += tileSize) {
    sqtt_marker_enter("load");
    tileA[y][x] = a[row * n + start + x];
    tileB[y][x] = b[(start + y) * n + column];
    __syncthreads();
    sqtt_marker_exit("load");

    sqtt_marker_enter("multiply");
    for (int k = 0; k < tileSize; ++k)
      sum += tileA[y][k] * tileB[k][x];
    __syncthreads();
    sqtt_marker_exit("multiply");
  }
  c[row * n + column] = sum;
}
