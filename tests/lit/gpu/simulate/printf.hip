// The host's printf is the reference, for both ways in which clang lowers HIP's.
// RUN: clang++ -x c++ -w %s -o host && ./host > expected
// DEFINE: %{run} = passtrace gpu run kernel.ll --grid 3 --block 70 --arg 'u8[4]:104,105,0,0' --kernel
// RUN: %{hip} -w --offload-arch=gfx942 -O2 %s -o kernel.ll
// RUN: %{run} prints | cmp - expected
// RUN: %{hip} -w --offload-arch=gfx1100 -O1 -mprintf-kind=buffered %s -o kernel.ll
// RUN: %{run} prints | cmp - expected

// What was printed before a fault is not lost.
// RUN: %{exits} 1 %{run} traps > output && grep -x 'last words' output

#ifdef __HIP__
#include "device.h"
extern "C" __device__ int printf(const char*, ...);
#else
#include <cstdio>
#define __device__
#endif

static __device__ void print(unsigned group, unsigned thread, const char* text) {
  if (thread != 66)
    return;
  printf("%u: %5d|%-5x|%+lld %hhd %c%%\n", group, -1, thread, -(1LL << 40), 200, 'a' + group);
  printf("%.3f %e %g [%*d] [%.*s] %s %8s\n", thread / 7.0f, 1e100, 0.5, 4, 2, 1, text, "12345678", text);
  printf(group == 1 ? "one %d %d %d %d %d %d %d %d %d\n" : "", 1, 2, 3, 4, 5, 6, 7, 8, 9);
}

#ifdef __HIP__
extern "C" __global__ void prints(const char* text) {
  print(blockIdx.x, threadIdx.x, text);
}
extern "C" __global__ void traps(const char*) {
  printf("last words\n");
  __builtin_trap();
}
#else
int main() {
  for (unsigned group = 0; group < 3; ++group)
    print(group, 66, "hi");
}
#endif
