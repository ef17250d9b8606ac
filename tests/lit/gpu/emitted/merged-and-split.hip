// RUN: %{hip} --offload-arch=gfx942 -S -emit-llvm %s -o kernels.ll
// DEFINE: %{launch} = --block 64 --arg 'f32[1024]:iota' --arg 'f32[1024]:zero' --arg i32:1
#include "device.h"

#define KERNEL(name)                                                                               \
  extern "C" __global__ __launch_bounds__(64) void name(const float* in, float* out, int shift)
#define FILL_TILE                                                                                  \
  __shared__ __attribute__((aligned(16))) float tile[512];                                         \
  const int lane = threadIdx.x;                                                                    \
  for (int i = 0; i < 8; ++i)                                                                      \
    tile[lane + 64 * i] = in[lane + 64 * i];                                                       \
  __syncthreads()

// RUN: passtrace gpu run kernels.ll --kernel merged %{launch}
// RUN: passtrace gpu report --max-conflicts 0 | FileCheck %s --check-prefix=MERGED
// MERGED: 0 0.0 1 ds_read_b128 merged-and-split.hip:[[#@LINE+3]]
KERNEL(merged) {
  FILL_TILE;
  out[lane] = tile[4 * lane] / tile[4 * lane + 1] - tile[4 * lane + 2] * tile[4 * lane + 3];
}

// A decoded capture has the same figures. Each of the four words takes 3 cycles in 2 phases.
// RUN: passtrace gpu run kernels.ll --kernel split %{launch} --att capture
// RUN: %{exits} 1 passtrace gpu report --max-conflicts 0 | FileCheck %s --check-prefix=SPLIT
// RUN: passtrace gpu decode capture && passtrace gpu report | FileCheck %s --check-prefix=SPLIT
// RUN: passtrace anonymize -o shared && passtrace gpu report shared | grep '24 .* 2 x ds_read2_b32 '
// SPLIT: 24 24.0 1 2 x ds_read2_b32 merged-and-split.hip:[[#@LINE+4]]
typedef float Loose __attribute__((ext_vector_type(4), aligned(4)));
KERNEL(split) {
  FILL_TILE;
  ((Loose*)out)[lane] = *(Loose*)&tile[4 * lane + shift];
}

// The back end sinks this load into the branch, where only lanes 0 and 1 conflict.
// RUN: passtrace gpu run kernels.ll --kernel sunk %{launch}
// RUN: passtrace gpu report --json | jq -es 'map(select(.name == "addr_trace_lds_load")) \
// RUN:   | map([.active_lanes, .conflict_cycles, .assumed]) == [[2, 1, false]]'
KERNEL(sunk) {
  FILL_TILE;
  const float value = tile[lane % 16 * 32];
  out[lane] = 1;
  if (lane <= shift)
    out[lane + 64] = value;
}

// The back end aligns `bytes` to 16, so its bytes 3 and 132 are in different banks.
// RUN: passtrace gpu run kernels.ll --kernel aligned --block 2 --arg 'f32[2]:iota' --arg 'f32[2]:zero' --arg i32:129
// RUN: passtrace gpu report --max-conflicts 0
KERNEL(aligned) {
  __shared__ volatile char first, bytes[255];
  first = 1;
  bytes[3 + shift * threadIdx.x] = first;
}

// A private array that the back end puts in LDS has a site for each instruction.
// RUN: %{hip} --offload-arch=gfx942 -S %s -o - | sed -n '/^promoted:/,/s_endpgm/p' \
// RUN:   | grep -oE '^\s+ds_\w+' | tr -d '\t' | sort > plain
// RUN: passtrace gpu run kernels.ll --kernel promoted %{launch}
// RUN: passtrace gpu report --json | jq -r 'select(.space == "lds") | .instructions[].name' | sort | diff plain -
// RUN: passtrace gpu instrument --lds --kernel promoted -- %{hip} --offload-arch=gfx942 %s -o marked.co 2>&1 | not grep becomes
// RUN: passtrace gpu map marked.co | grep -c ds_ | not grep -x 0
// RUN: llvm-objdump --disassemble-symbols=promoted marked.co | grep -oE '^\s+ds_\w+' | tr -d '\t' | sort | diff plain -
// An overrun of it is still caught.
// RUN: %{exits} 1 passtrace gpu run kernels.ll --kernel promoted --block 1 --arg 'f32[1024]:iota' \
// RUN:   --arg 'f32[1024]:zero' --arg i32:9 2>&1 | grep 'out-of-bounds read .* a local '
KERNEL(promoted) {
  const unsigned lane = threadIdx.x;
  struct {
    float weights[6];
    unsigned last;
  } own;
  for (unsigned i = 0; i < 6; ++i)
    own.weights[i] = in[lane + 64 * i];
  own.last = lane % 5;
  own.weights[(unsigned)in[lane] % 6] *= 2;
  out[lane] = own.weights[own.last + (shift & 15)];
}

// The report says when its back end is not the compiler's.
// RUN: passtrace gpu report | not grep 'own back end'
// RUN: sed 's/clang version [0-9]*/clang version 9/' kernels.ll > older.ll
// RUN: passtrace gpu run older.ll --kernel merged %{launch}
// RUN: passtrace gpu report | grep 'instructions that LLVM .* emits; the IR is from .*clang version 9.*own back end'
