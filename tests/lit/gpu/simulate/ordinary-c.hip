// Each lane computes what the host computes.
// RUN: clang++ -x c++ -w %s -o host && ./host > expected
// DEFINE: %{check} = passtrace gpu run kernel.ll --block 64 --arg 'u64[64,32]:zero' --save 0=out.npy && tail -c +129 out.npy | cmp - expected
// RUN: %{hip} -w --offload-arch=gfx942 -O0 %s -o kernel.ll && %{check}
// RUN: %{hip} -w --offload-arch=gfx942 -O3 %s -o kernel.ll && %{check}

#ifdef __HIP__
#include "device.h"
#else
#include <cstdio>
#define __device__
#endif

using Word = unsigned long long;
using Wide = unsigned __int128;

static __device__ __attribute__((noinline)) Word sumOf(int count, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, count);
  Word sum = 0;
  while (count-- > 0)
    sum += __builtin_va_arg(list, int) * __builtin_va_arg(list, double);
  __builtin_va_end(list);
  return sum;
}

static __device__ void compute(unsigned lane, Word* out) {
  const Word seed = (lane + 1) * 0x9e3779b97f4a7c15;
  const Wide big = Wide(seed) * (seed ^ 0x5555) + lane;
  const auto put = [&](Wide value) { *out++ = Word(value) ^ Word(value >> 64) * 3; };
  put(big);
  put(big / (seed >> lane % 60));
  put(__int128(big) % -__int128(seed));
  put(big << lane | big >> (127 - lane));
  put(__int128(big) >> (lane + 30));
  put(__int128(big) < __int128(big * 7) ? big - seed : -big);
  put(Wide(double(big) / 3) + __int128(-float(seed)));
  put(__builtin_clzg(big >> lane | 1) + __builtin_popcountg(big) * 256);
  Wide product;
  put(__builtin_mul_overflow(big >> 60, seed >> lane % 8, &product) + product);
  put(_BitInt(70)(big) * _BitInt(70)(seed));

  // This has a closed form that needs 65 bits.
  Word triangle = 0;
  for (Word i = 0; i < lane * 5; ++i)
    triangle += i * i;
  put(triangle);

  const float number = (int(seed >> 40) - (1 << 23)) / 1024.0f;
  put(__builtin_lroundf(number) + __builtin_llrint(number * 3.0));
  float whole;
  int exponent;
  put(int(__builtin_modff(number, &whole) * 1024) + int(whole));
  put(int(__builtin_frexpf(number, &exponent) * 4096) + exponent);
  put(sumOf(2, lane, 2.0, 7, 1.0 * lane));

  using Flags = bool __attribute__((ext_vector_type(16)));
  const auto flags = __builtin_bit_cast(Flags, short(seed >> 20));
  put(flags[lane % 16] + flags[2] * 2);
}

#ifdef __HIP__
extern "C" __global__ void kernel(Word* out) {
  compute(threadIdx.x, out + threadIdx.x * 32);
}
#else
int main() {
  static Word out[64][32];
  for (unsigned lane = 0; lane < 64; ++lane)
    compute(lane, out[lane]);
  fwrite(out, sizeof out, 1, stdout);
}
#endif
