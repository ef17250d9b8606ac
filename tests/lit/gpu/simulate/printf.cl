// RUN: clang -target amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -O2 -S -emit-llvm %s -o kernel.ll
// RUN: passtrace gpu run kernel.ll --block 2 --arg 'f32[8]:iota' | FileCheck %s --match-full-lines
// CHECK:      lane 0: 0.0,1.0,2.0,3.0 is "words" 0.25 -1,-2,-3
// CHECK-NEXT: lane 1: 4.0,5.0,6.0,7.0 is "words" 4.25 -1,-2,-3

kernel void prints(global float4* data) {
  const int lane = get_local_id(0);
  printf("lane %d: %.1v4hlf is \"%s\" %g %v3hhd\n", lane, data[lane], "words", data[lane].x + 0.25f,
         (char3)(-1, -2, -3));
}
