// RUN: %{hip} --offload-arch=gfx942 -O2 %s -o races.ll
// DEFINE: %{run} = passtrace gpu run races.ll --grid 3 --block 256 --arg 'i32[1024]:iota' --kernel

#include "device.h"

#define KERNEL(name) extern "C" __global__ void name(int* data)
#define THREAD threadIdx.x

KERNEL(readThenWrite) {
  __shared__ int shared[256];
  int sum = 0;
  for (int round = 0; round < data[3]; ++round) {
    // RUN: %{exits} 1 %{run} readThenWrite --save 0=out.npy 2>&1 | FileCheck %s --check-prefix=LATE
    // LATE: error: {{.*}}races.hip:[[@LINE+1]]:{{[0-9]+}}: LDS race: wave 3 writes offset 1020 of LDS variable {{.*}}shared, and wave 0 reads it at {{.*}}races.hip:[[@LINE+3]]:{{[0-9]+}}, with no barrier between them (workgroup 0,0,0)
    shared[THREAD] = data[round * 256 + THREAD];
    __syncthreads();
    sum += shared[255 - THREAD];
  }
  // LATE-NOT: error
  // RUN: test ! -e out.npy
  // RUN: passtrace gpu report | FileCheck %s --check-prefix=REPORT
  // REPORT:      read_write 1020 {{.*}}shared 3 store races.hip:15:{{[0-9]+}} shared[THREAD] =
  // REPORT-NEXT:                              0 load  races.hip:17:{{[0-9]+}} sum += shared
  // RUN: passtrace gpu report --json --rows races | jq -es 'map([.kind, .workgroup, (.accesses[] | .operation, .line)]) \
  // RUN:   == [["read_write", [0, 0, 0], "store", 15, "load", 17]]'
  // RUN: %{exits} 2 passtrace gpu report --max-conflicts 1000
  // RUN: passtrace anonymize -o hidden && passtrace gpu report hidden --json --rows races > hidden.json
  // RUN: jq -e '.accesses[1].line == 17' hidden.json && not grep -E 'races.hip|shared' hidden.json
  // RUN: %{run} readThenWrite --no-race-check
  data[768 + THREAD] = sum;
}

// The read comes first here, and is still a race and not a read of what nothing wrote.
KERNEL(noBarrier) {
  __shared__ char shared[256];
  // RUN: %{exits} 1 %{run} noBarrier 2>&1 | FileCheck %s --check-prefix=NONE --implicit-check-not=unwritten
  // NONE: races.hip:[[@LINE+1]]:{{.*}}: LDS race: wave 1 writes offset 64 {{.*}} wave 0 reads it at {{.*}}races.hip:[[@LINE+2]]:
  shared[THREAD] = 1;
  data[THREAD] = shared[(THREAD + 1) % 256];
}

KERNEL(twoWriters) {
  __shared__ int shared[64];
  // RUN: %{exits} 1 %{run} twoWriters 2>&1 | FileCheck %s --check-prefix=WRITERS
  // WRITERS: races.hip:[[@LINE+1]]:{{.*}}: LDS race: wave 0 writes {{.*}} wave 1 writes it at {{.*}}races.hip:[[@LINE+1]]:{{.*}} (workgroup 2,0,0)
  shared[THREAD % 64] = blockIdx.x == 2 ? THREAD : 7;
  __syncthreads();
  data[THREAD] = shared[63 - THREAD % 64];
}

KERNEL(unwritten) {
  __shared__ int shared[256];
  if (THREAD < 200)
    shared[THREAD] = 1;
  __syncthreads();
  // RUN: %{exits} 1 %{run} unwritten 2>&1 | FileCheck %s --check-prefix=UNWRITTEN
  // UNWRITTEN: races.hip:[[@LINE+1]]:{{[0-9]+}}: read of unwritten LDS: wave 3 reads offset 800 of
  data[THREAD] = shared[THREAD];
}

KERNEL(countsTooEarly) {
  __shared__ unsigned count;
  if (THREAD == 0)
    count = 0;
  __syncthreads();
  // RUN: %{exits} 1 %{run} countsTooEarly 2>&1 | FileCheck %s --check-prefix=COUNT
  // COUNT: races.hip:[[@LINE+1]]:{{.*}}: LDS race: wave {{.}} atomically updates {{.*}} wave 2 reads it at {{.*}}races.hip:[[@LINE+3]]:
  atomicAdd(&count, 1);
  if (THREAD == 128)
    data[0] = count;
}

// The same faults are found through flat pointers, calls and memcpy.
// RUN: %{hip} --offload-arch=gfx1201 -O0 %s -o plain.ll
// RUN: sed 's/races.ll/plain.ll/' <<<"%{run}" > run-plain
// RUN: %{exits} 1 bash -c "$(cat run-plain) copies" 2>&1 | FileCheck %s --check-prefix=COPIES
KERNEL(copies) {
  __shared__ struct Row { int cells[3]; } rows[256];
  // COPIES: races.hip:[[@LINE+1]]:{{.*}}: LDS race: wave 1 writes offset 384 {{.*}} wave 0 reads it at {{.*}}races.hip:[[@LINE+2]]:
  rows[THREAD] = reinterpret_cast<Row*>(data)[THREAD];
  reinterpret_cast<Row*>(data)[THREAD] = rows[(THREAD + 32) % 256];
}

// None of these is a race.

// RUN: %{run} neighbouringBytes
KERNEL(neighbouringBytes) {
  __shared__ alignas(4) char bytes[256];
  bytes[THREAD % 64 * 4 + THREAD / 64] = THREAD;
  __syncthreads();
  data[THREAD] = reinterpret_cast<int*>(bytes)[THREAD % 64];
}

// RUN: %{run} sameValue
KERNEL(sameValue) {
  __shared__ volatile int shared[64];
  shared[THREAD % 64] = THREAD % 64;
  data[THREAD] = shared[63 - THREAD % 64];
}

// RUN: %{run} handOver
KERNEL(handOver) {
  __shared__ int shared[64], isReady;
  if (THREAD == 0)
    isReady = 0;
  __syncthreads();
  if (THREAD / 64 == 2) {
    shared[THREAD % 64] = THREAD;
    __hip_atomic_store(&isReady, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_WORKGROUP);
  }
  while (__hip_atomic_load(&isReady, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_WORKGROUP) == 0)
    __builtin_amdgcn_s_sleep(1);
  data[THREAD] = shared[THREAD % 64];
}

// The optimiser makes every wave load these.
// RUN: %{run} speculated
KERNEL(speculated) {
  __shared__ int last;
  if (THREAD == 0)
    last = data[1];
  __builtin_amdgcn_wave_barrier();
  data[THREAD] = THREAD == 1 ? last : 5;
}

// RUN: %{run} hoisted
KERNEL(hoisted) {
  __shared__ int step;
  if (THREAD == 0)
    step = data[1];
  __builtin_amdgcn_wave_barrier();
  for (int i = 0, count = data[9]; i < count; ++i)
    if (THREAD == i)
      data[512 + i] = step;
}

// The vectorised loop reads past the element that ends it.
// RUN: %{run} searches --save 0=out.npy && %{elements} d4 out.npy | grep -E '^( +42){256} +256 '
KERNEL(searches) {
  __shared__ unsigned shared[256];
  if (THREAD <= 42)
    shared[THREAD] = THREAD;
  __syncthreads();
  unsigned at = 0;
  while (at < 90 && shared[at] != 42)
    ++at;
  data[THREAD] = at;
}
