// RUN: %{hip} --offload-arch=gfx942 -O1 %s -o faults.ll
// DEFINE: %{run} = passtrace gpu run faults.ll --grid 4 --block 128 --arg 'i32[500]:zero' --kernel

#include "device.h"

extern "C" __global__ void pastTheEnd(int* data) {
  // RUN: %{exits} 1 %{run} pastTheEnd --save 0=out.npy 2>&1 | FileCheck %s --check-prefix=END
  // END: error: {{.*}}faults.hip:[[@LINE+1]]:{{[0-9]+}}: out-of-bounds write of 4 bytes at offset 2000 of argument 0 (data), which has 2,000 bytes (work-item 116,0,0 of workgroup 3,0,0)
  data[blockIdx.x * 128 + threadIdx.x] = 1;
  // No buffer is saved, and the recording holds the workgroups before that one.
  // RUN: test ! -e out.npy
  // RUN: %{exits} 2 passtrace gpu report --max-conflicts 0 2>&1 | FileCheck %s --check-prefix=STOPPED
  // STOPPED-DAG: 6 waves
  // STOPPED-DAG: cannot pass the check, as the run stopped early: {{.*}}out-of-bounds
}

static __device__ __attribute__((noinline)) int before(const int* data) {
  // RUN: %{exits} 1 %{run} beforeTheStart 2>&1 | FileCheck %s --check-prefix=START
  // START: faults.hip:[[@LINE+1]]:{{[0-9]+}}, from {{.*}}faults.hip:[[@LINE+4]]:{{[0-9]+}}: out-of-bounds read of 4 bytes at offset -4 of argument 0
  return data[-1];
}
extern "C" __global__ void beforeTheStart(int* data) {
  data[0] = before(data);
}

extern "C" __global__ void intoNextLdsArray(int* data) {
  __shared__ volatile int first[100], second[100];
  second[0] = 1;
  // RUN: %{exits} 1 %{run} intoNextLdsArray 2>&1 | FileCheck %s --check-prefix=LDS
  // LDS: faults.hip:[[@LINE+1]]:{{.*}} at offset 400 of LDS variable {{.*}}first, which has 400 bytes (work-item 100,0,0
  first[threadIdx.x] = 1;
}

extern "C" __global__ void pastALocal(int* data) {
  volatile int local[4] = {};
  // RUN: %{exits} 1 %{run} pastALocal 2>&1 | FileCheck %s --check-prefix=LOCAL
  // LOCAL: faults.hip:[[@LINE+1]]:{{.*}} at offset 16 of a local [4 x i32] of pastALocal
  data[0] = local[threadIdx.x];
}

extern "C" __global__ void nullPointer(int** data) {
  // RUN: %{exits} 1 %{run} nullPointer 2>&1 | FileCheck %s --check-prefix=NULL
  // NULL: faults.hip:[[@LINE+1]]:{{.*}} at offset 8 of a null pointer
  data[0][2] = 1;
}

extern "C" __global__ void loneBarrier(int* data) {
  if (threadIdx.x < 64)
    // RUN: %{exits} 1 %{run} loneBarrier 2>&1 | FileCheck %s --check-prefix=BARRIER
    // BARRIER: faults.hip:[[@LINE+1]]:{{[0-9]+}}: not all waves reach this barrier: 1 of 2 wait here, and wave 1 has ended
    __syncthreads();
}

extern "C" __global__ void runaway(volatile int* data) {
  // RUN: %{exits} 1 %{run} runaway --max-instructions 200000 2>&1 | FileCheck %s --check-prefix=LOOP
  // LOOP: faults.hip:[[@LINE+1]]:{{[0-9]+}}: runaway loop: the workgroup has run 200,000 instructions
  while (data[0] == 0) {}
}

static __device__ __attribute__((noinline)) int descend(volatile int* data) {
  // RUN: %{exits} 1 %{run} bottomless 2>&1 | FileCheck %s --check-prefix=DEEP
  // DEEP: faults.hip:[[@LINE+1]]:{{.*}}: runaway recursion
  return data[0] == 0 ? descend(data) / 3 + data[1] : 0;
}
extern "C" __global__ void bottomless(int* data) { data[2] = descend(data); }

extern "C" __global__ void dividesByZero(int* data) {
  // RUN: %{exits} 1 %{run} dividesByZero 2>&1 | FileCheck %s --check-prefix=DIVIDE
  // DIVIDE: faults.hip:[[@LINE+1]]:{{[0-9]+}}: integer division by zero
  data[1] = threadIdx.x / data[0];
}

extern "C" __global__ void cubeFace(float* data) {
  if (data[0] == 0)
    // RUN: %{exits} 2 %{run} cubeFace 2>&1 | FileCheck %s --check-prefix=CUBE
    // CUBE: faults.hip:[[@LINE+1]]:{{[0-9]+}}: unsupported intrinsic llvm.amdgcn.cubeid
    data[1] = __builtin_amdgcn_cubeid(data[1], data[2], data[3]);
  // What no wave reaches does no harm.
  // RUN: passtrace gpu run faults.ll --block 64 --arg 'f32[4]:1' --kernel cubeFace
}

extern "C" __global__ void assembly(int* data) {
  // RUN: %{exits} 2 %{run} assembly 2>&1 | FileCheck %s --check-prefix=ASSEMBLY
  // ASSEMBLY: faults.hip:[[@LINE+1]]:{{[0-9]+}}: unsupported inline assembly: v_mov_b32 $0, 1
  asm volatile("v_mov_b32 %0, 1" : "=v"(data[0]));
}

__device__ int elsewhere(int);
extern "C" __global__ void unlinked(int* data) {
  // RUN: %{exits} 2 %{run} unlinked 2>&1 | FileCheck %s --check-prefix=UNLINKED
  // UNLINKED: faults.hip:[[@LINE+1]]:{{[0-9]+}}: elsewhere(int) is declared but not defined
  data[0] = elsewhere(1);
}
