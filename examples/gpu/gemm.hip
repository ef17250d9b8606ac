// c = a * b' on the matrix cores of gfx90a, gfx942 or gfx950, where a is m x k and b is n x k. Each
// size is a multiple of 32, and each workgroup of 256 computes one 32 x 32 tile of c. While its
// waves multiply one pair of tiles in LDS, they fetch the next, so one barrier for each is enough.
#include "device.h"

using Half4 = _Float16 __attribute__((ext_vector_type(4)));
using Float4 = float __attribute__((ext_vector_type(4)));

constexpr int tileSize = 32;
constexpr int quadsInRow = tileSize / 4;

extern "C" __global__ __launch_bounds__(256) void gemm(const Half4* a, const Half4* b, float* c,
                                                       int n, int k) {
  // The extra quad moves each row to other banks.
  __shared__ Half4 tileA[2][tileSize][quadsInRow + 1];
  __shared__ Half4 tileB[2][tileSize][quadsInRow + 1];
  const int thread = threadIdx.x, wave = thread / 64, lane = thread % 64;
  const int top = blockIdx.y * tileSize, left = blockIdx.x * tileSize;

  // Each thread fetches four elements of each tile.
  const int row = thread / quadsInRow, quad = thread % quadsInRow;
  a += (top + row) * (k / 4) + quad;
  b += (left + row) * (k / 4) + quad;
  tileA[0][row][quad] = a[0];
  tileB[0][row][quad] = b[0];

  // Each wave computes a quarter of the tile.
  const int waveTop = wave / 2 * 16, waveLeft = wave % 2 * 16;
  Float4 sums = {};
  for (int step = 0; step < k / tileSize; ++step) {
    __syncthreads();
    const int now = step % 2;
    if (step + 1 < k / tileSize) {
      tileA[1 - now][row][quad] = a[(step + 1) * quadsInRow];
      tileB[1 - now][row][quad] = b[(step + 1) * quadsInRow];
    }
    for (int first = 0; first < quadsInRow; first += 4) {
      const Half4 fromA = tileA[now][waveTop + lane % 16][first + lane / 16];
      const Half4 fromB = tileB[now][waveLeft + lane % 16][first + lane / 16];
      sums = __builtin_amdgcn_mfma_f32_16x16x16f16(fromA, fromB, sums, 0, 0, 0);
    }
  }
  for (int i = 0; i < 4; ++i)
    c[(top + waveTop + lane / 16 * 4 + i) * n + left + waveLeft + lane % 16] = sums[i];
}
