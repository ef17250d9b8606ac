// Markers leave the memory instructions as they are.
// DEFINE: %{compile} = %{hip} --offload-arch=gfx942 -O2 -g -S %s -o -
// DEFINE: %{memory} = grep -aoE '^\s+(ds|global|flat|scratch|buffer)_(read|write|load|store)\w+' | sort
// RUN: %{compile} | %{memory} > plain
// RUN: grep ds_read_b128 plain && grep ds_read2 plain && not grep -E 'scratch|buffer' plain
// RUN: passtrace gpu instrument --lds --memory 1:0 -- %{compile} 2>> said | %{memory} | diff plain -
// RUN: %if newest-llvm %{ passtrace gpu instrument --lds-serialize -- %{compile} 2>> said | %{memory} | diff plain - %}
// RUN: not grep becomes said

// LLVM 19 does not pair two stores across a trace of addresses, and that site is named.
// RUN: passtrace gpu instrument --addresses memory,lds -- %{compile} 2> said | %{memory} > traced
// RUN: %if newest-llvm %{ diff plain traced && not grep becomes said %} \
// RUN: %else %{ grep becomes said | count 1 && grep 'ds_write2st64_b32 becomes 2 x ds_write_b32' said %}
// RUN: grep -v ds_write plain > others && grep -v ds_write traced | diff others -

// A marker of the user's stays where it is, and the site that it splits is named.
// RUN: passtrace gpu instrument --lds -- %{compile} -DBETWEEN 2>&1 >/dev/null | FileCheck %s

#include "device.h"
#ifdef BETWEEN
#include <passtrace/gpu_markers.h>
#else
#define sqtt_marker_point(name)
#endif

extern "C" __global__ void interleaved(const float* in, float* out) {
  __shared__ __attribute__((aligned(16))) float left[1024], right[1024];
  const unsigned lane = threadIdx.x;
  left[lane] = in[lane];
  right[lane] = in[lane + 1024];
  __syncthreads();
  float sum = 0;
  for (unsigned i = 0; i < 4; ++i)
    sum = sum * left[4 * lane + i] + right[lane + 40 * i];
  // CHECK: same-instructions.hip:[[#@LINE+1]]:{{[0-9]+}}: ds_read2_b32 becomes 2 x ds_read_b32
  sum /= left[lane ^ 1];
  sqtt_marker_point("between");
  out[lane] = sum / left[(lane ^ 1) + 9];
}

extern "C" __global__ __launch_bounds__(64) void promoted(const unsigned* in, unsigned* out) {
  const unsigned lane = threadIdx.x;
  struct {
    unsigned counts[7];
    float scale;
  } own;
  for (unsigned i = 0; i < 7; ++i)
    own.counts[i] = in[lane + 64 * i];
  own.scale = lane;
  ++own.counts[in[lane + 2] % 7];
  out[lane] = own.counts[in[lane] % 7] * own.scale;
}
