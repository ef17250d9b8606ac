// Transposes an n x n matrix, where n is a multiple of 32. Workgroups are 32 x 32.
#include "device.h"

constexpr int tileSize = 32;

// A column of rows of 32 floats lies in one LDS bank. Rows of 33 spread it over all of them.
template <int rowLength> __device__ void transposeTile(const float* in, float* out, int n) {
  __shared__ float tile[tileSize][rowLength];
  const int x = threadIdx.x, y = threadIdx.y;
  const int left = blockIdx.x * tileSize, top = blockIdx.y * tileSize;

  tile[y][x] = in[(top + y) * n + left + x];
  __syncthreads();
  out[(left + y) * n + top + x] = tile[x][y];
}

extern "C" __global__ void transpose(const float* in, float* out, int n) {
  transposeTile<tileSize>(in, out, n);
}

extern "C" __global__ void transpose_padded(const float* in, float* out, int n) {
  transposeTile<tileSize + 1>(in, out, n);
}
