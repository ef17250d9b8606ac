// out = softmax(q * k' / sqrt(32)) * v for n rows of 32 elements, on the matrix cores of gfx90a,
// gfx942 or gfx950. n is a multiple of 32. Each workgroup of 128 takes 32 queries, and passes over
// the keys 16 at a time, rescaling its sums whenever it meets a higher score.
#include "device.h"

using Half4 = _Float16 __attribute__((ext_vector_type(4)));
using Float4 = float __attribute__((ext_vector_type(4)));

constexpr int width = 32;
constexpr int quadsInRow = width / 4;

HELPER float fromLane(int lane, float value) {
  return __builtin_bit_cast(float,
                            __builtin_amdgcn_ds_bpermute(lane * 4, __builtin_bit_cast(int, value)));
}

extern "C" __global__ __launch_bounds__(128) void attention(const Half4* q, const Half4* k,
                                                            const Half4* v, Float4* out, int n) {
  __shared__ Half4 keys[16][quadsInRow + 1];
  __shared__ Half4 values[16][quadsInRow + 1];
  const int thread = threadIdx.x, lane = thread % 64, line = lane % 16, group = lane / 16;
  // All products are transposed, so that a lane holds parts of one query throughout.
  const int query = blockIdx.x * 32 + thread / 64 * 16 + line;
  const Half4 own[2] = {q[query * quadsInRow + group], q[query * quadsInRow + 4 + group]};

  float highest = -__builtin_inff(), total = 0;
  Float4 sums[2] = {};
  for (int first = 0; first < n; first += 16) {
    keys[thread / quadsInRow][thread % quadsInRow] = k[first * quadsInRow + thread];
    values[thread / quadsInRow][thread % quadsInRow] = v[first * quadsInRow + thread];
    __syncthreads();

    Float4 scores = {};
    for (int half = 0; half < 2; ++half)
      scores = __builtin_amdgcn_mfma_f32_16x16x16f16(keys[line][half * 4 + group], own[half],
                                                     scores, 0, 0, 0);
    scores /= __builtin_sqrtf(width);

    float raised = highest;
    for (int i = 0; i < 4; ++i)
      raised = __builtin_fmaxf(raised, scores[i]);
    for (int distance = 16; distance < 64; distance *= 2)
      raised = __builtin_fmaxf(raised, fromLane(lane ^ distance, raised));
    const float shrink = __builtin_expf(highest - raised);
    highest = raised;

    Half4 weights;
    total *= shrink;
    for (int i = 0; i < 4; ++i) {
      weights[i] = __builtin_expf(scores[i] - highest);
      total += weights[i];
    }
    for (int half = 0; half < 2; ++half) {
      Half4 column;
      for (int i = 0; i < 4; ++i)
        column[i] = reinterpret_cast<const _Float16*>(values[group * 4 + i])[half * 16 + line];
      sums[half] =
          __builtin_amdgcn_mfma_f32_16x16x16f16(column, weights, sums[half] * shrink, 0, 0, 0);
    }
    __syncthreads();
  }
  for (int distance = 16; distance < 64; distance *= 2)
    total += fromLane(lane ^ distance, total);
  for (int half = 0; half < 2; ++half)
    out[query * quadsInRow + half * 4 + group] = sums[half] / total;
}
