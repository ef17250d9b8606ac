// RUN: clang -target amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -O2 -S -emit-llvm %s -o kernel.ll
// RUN: passtrace gpu run kernel.ll --kernel prints --block 2 --arg 'f32[8]:iota' | FileCheck %s --match-full-lines
// CHECK:      lane 0: 0.0,1.0,2.0,3.0 is "words" 0.25 -1,-2,-3
// CHECK-NEXT: lane 1: 4.0,5.0,6.0,7.0 is "words" 4.25 -1,-2,-3

// LLVM stores no NUL after a string of 4n bytes. The host's printf is the reference.
// RUN: clang -x c -w %s -o host && ./host > expected
// RUN: passtrace gpu run kernel.ll --kernel strings --block 1 --arg i32:65 | diff expected -

#ifdef __OPENCL_C_VERSION__
kernel void prints(global float4* data) {
  const int lane = get_local_id(0);
  printf("lane %d: %.1v4hlf is \"%s\" %g %v3hhd\n", lane, data[lane], "words", data[lane].x + 0.25f,
         (char3)(-1, -2, -3));
}
#define INTS "%v3hld"
#define LONGS "%v3ld"
#define THREE(type, x) (type##3)(x)
#else
#include <stdio.h>
#define kernel
#define INTS "%d,%d,%d"
#define LONGS "%ld,%ld,%ld"
#define THREE(type, x) (type)x, (type)x, (type)x
#endif

// 65 is 'A', so "abcd" and then 65 has the bytes of "abcdA".
#define AFTER(first, second)                                                                       \
  printf("%s|%d|%s|%d\n", first, n, second, 0);                                                    \
  printf("%d|%s%s\n", n, first, second);                                                           \
  printf("%s|%s|" INTS "\n", first, second, THREE(int, n));                                        \
  printf("%s|%s|" LONGS "\n", first, second, THREE(long, n));
#define PAIRS(first) AFTER(first, "") AFTER(first, "wxyz") AFTER(first, "vwxyz")

kernel void strings(int n) {
  PAIRS("") PAIRS("abc") PAIRS("abcd") PAIRS("abcdA") PAIRS("abcdefgh")
}

#ifndef __OPENCL_C_VERSION__
int main(void) {
  strings(65);
}
#endif
