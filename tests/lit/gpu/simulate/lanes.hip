// Each kernel traps, with its line, if an intrinsic gives anything but what the ISA describes.
// RUN: %{hip} --offload-arch=gfx942 -O1 %s -o wave64.ll
// RUN: %{hip} --offload-arch=gfx1100 -O1 %s -o wave32.ll
// RUN: for ir in wave64.ll wave32.ll; do \
// RUN:   passtrace gpu run $ir --kernel crossLane --block 128 || exit 1; \
// RUN:   passtrace gpu run $ir --kernel reconverges --block 64 || exit 1; \
// RUN:   passtrace gpu run $ir --kernel waitsForAnotherWave --block 128 || exit 1; \
// RUN:   passtrace gpu run $ir --kernel maths --block 64 --arg f32:0.5 --arg f64:8 || exit 1; \
// RUN: done
// RUN: %{exits} 1 passtrace gpu run wave64.ll --kernel maths --block 64 --arg f32:0.6 --arg f64:8

// RUN: passtrace gpu run wave64.ll --kernel atomics --grid 50 --block 100 \
// RUN:   --arg 'i32[4]:0,-1,0,0' --arg 'f32[1]:zero' --save 0=ints.npy --save 1=floats.npy
// RUN: (%{elements} d4 ints.npy; %{elements} f4 floats.npy) | FileCheck %s --check-prefix=ATOMICS
// ATOMICS:      5000 4999 1 15000{{$}}
// ATOMICS-NEXT: 2500{{$}}

// Outside a descriptor's range, loads give zero and stores are dropped.
// RUN: passtrace gpu run wave64.ll --kernel buffers --block 8 --arg 'i32[8]:1,2,3,4,5,6,7,8' \
// RUN:   --arg 'i32[8]:-1' --save 1=out.npy
// RUN: %{elements} d4 out.npy | FileCheck %s --check-prefix=BUFFERS
// BUFFERS: 102 103 104 105 100 100 -1 -1{{$}}
// RUN: passtrace gpu report --json | jq -es 'length == 2 and all(.space == "buffer" and .lines_touched == 1)'

#include "device.h"

#define EXPECT(condition) if (!(condition)) __builtin_trap()

using u64 = unsigned long;

static __device__ unsigned laneId() {
  return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));
}

extern "C" __global__ void crossLane() {
  const unsigned size = __builtin_amdgcn_wavefrontsize(), lane = laneId();
  const unsigned id = threadIdx.x, first = id - lane;
  EXPECT(lane == id % size);
  EXPECT(__builtin_amdgcn_readlane(id, 5) == first + 5);
  EXPECT(__builtin_amdgcn_ballot_w64(lane % 8 == 1) == 0x0202020202020202ul >> (64 - size));
  EXPECT(__builtin_amdgcn_ds_bpermute(4 * (lane + 3), id) == first + (lane + 3) % size);
  EXPECT(__builtin_amdgcn_ds_permute(4 * (lane + 3), id) == first + (lane - 3) % size);
  EXPECT(__builtin_amdgcn_ds_swizzle(id, 0x101f) == (id ^ 4));
  EXPECT(__builtin_amdgcn_ds_swizzle(id, 0x801b) == (id ^ 3));
  EXPECT(__builtin_amdgcn_wave_reduce_max_u32(id, 0) == first + size - 1);
  // row_shr:2, keeping the old value or taking zero where there is no source; then one bank only.
  EXPECT(__builtin_amdgcn_update_dpp(999u, id, 0x112, 15, 15, false) == (id % 16 < 2 ? 999 : id - 2));
  EXPECT(__builtin_amdgcn_update_dpp(999u, id, 0x112, 15, 15, true) == (id % 16 < 2 ? 0 : id - 2));
  EXPECT(__builtin_amdgcn_update_dpp(999u, id, 0x140, 15, 2, false) == (id % 16 / 4 == 1 ? id ^ 15 : 999));
#ifdef __gfx1100__
  EXPECT(__builtin_amdgcn_permlanex16(0, id, 0x76543210, 0xfedcba98, false, false) == (id ^ 16));
#endif
  if (lane >= 7 && lane < 10) {
    EXPECT(__builtin_amdgcn_readfirstlane(id) == first + 7);
    EXPECT(__builtin_amdgcn_ds_bpermute(4 * (lane + 1), id) == (lane == 9 ? 0 : id + 1));
  }
}

extern "C" __global__ void reconverges() {
  const unsigned lane = laneId();
  const u64 all = __builtin_amdgcn_ballot_w64(true);
  unsigned rounds = 0;
  // Lanes leave one by one, and those that are left stay together.
  for (; rounds < lane; ++rounds)
    EXPECT(__builtin_amdgcn_ballot_w64(true) == (all & ~1ul << rounds));
  EXPECT(__builtin_amdgcn_ballot_w64(true) == all);
  EXPECT(__builtin_amdgcn_readlane(rounds, 9) == 9);
}

extern "C" __global__ void waitsForAnotherWave() {
  __shared__ volatile int flag;
  flag = 0;
  __syncthreads();
  if (threadIdx.x == 127)
    flag = 1;
  while (flag == 0) {
  }
}

static __device__ bool isNear(double value, double wanted) {
  return __builtin_fabs(value - wanted) < 1e-6;
}
extern "C" __device__ float __ocml_atan2_f32(float, float);
extern "C" __device__ double __ocml_cbrt_f64(double);

extern "C" __global__ void maths(float half, double eight) {
  EXPECT(isNear(__builtin_sinf(half), 0.4794255) && isNear(__builtin_cosf(half), 0.8775826));
  EXPECT(isNear(__builtin_expf(half), 1.6487213) && __builtin_log2f(half) == -1);
  EXPECT(isNear(__builtin_amdgcn_rsqf(half), 1.4142136) && __builtin_amdgcn_rcpf(half) == 2);
  EXPECT(isNear(__builtin_amdgcn_cosf(half), -1) && __builtin_amdgcn_fractf(half + 3) == 0.5f);
  EXPECT(__builtin_rintf(half) == 0 && __builtin_roundf(half) == 1 && __builtin_ldexpf(half, 3) == 4);
  EXPECT(__builtin_amdgcn_fmed3f(3, half, 1) == 1 && __builtin_fminf(half, __builtin_nanf("")) == half);
  EXPECT(isNear(__ocml_atan2_f32(half, half), 0.7853982) && __ocml_cbrt_f64(eight) == 2);
  EXPECT(float(__bf16(half + 0.0059f)) == 0.5078125f && float(_Float16(eight + 2041)) == 2048);
}

extern "C" __global__ void atomics(int* ints, float* total) {
  const int id = blockIdx.x * 100 + threadIdx.x;
  constexpr int relaxed = __ATOMIC_RELAXED, agent = __HIP_MEMORY_SCOPE_AGENT;
  __hip_atomic_fetch_add(&ints[0], 1, relaxed, agent);
  __hip_atomic_fetch_max(&ints[1], id, relaxed, agent);
  __hip_atomic_exchange(&ints[2], 1, relaxed, agent);
  for (int seen = 0; !__hip_atomic_compare_exchange_strong(&ints[3], &seen, seen + 3, relaxed, relaxed, agent);) {
  }
  __hip_atomic_fetch_add(total, 0.5f, relaxed, agent);
}

extern "C" __global__ void buffers(int* in, int* out) {
  const auto source = __builtin_amdgcn_make_buffer_rsrc(in, 0, 16, 0x20000);
  const auto target = __builtin_amdgcn_make_buffer_rsrc(out, 0, 24, 0x20000);
  const int value = __builtin_amdgcn_raw_buffer_load_b32(source, 4 * threadIdx.x, 4, 0);
  __builtin_amdgcn_raw_buffer_store_b32(value + 100, target, 4 * threadIdx.x, 0, 0);
}
