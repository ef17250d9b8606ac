// printf as ROCm's newer device library sends it, in packets that change hands by their phases.
// triton.test runs the older library.
// DEFINE: %{run} = passtrace gpu run kernel.ll --grid 2 --block 130
// RUN: for group in 0 1; do seq -f "$group:%%g" 0 129; done | sort > expected
// RUN: %{hip} --offload-arch=gfx942 -O2 -DTHROTTLE=last_signal_time %s -o kernel.ll
// RUN: %{run} | sort | diff expected -
// RUN: %{hip} --offload-arch=gfx1100 -O1 -DTHROTTLE=last_signal_time %s -o kernel.ll
// RUN: %{run} | sort | diff expected -

// A library that we do not know is unsupported, and no fault of the kernel's.
// RUN: %{hip} --offload-arch=gfx942 -O2 -DTHROTTLE=another_name %s -o kernel.ll
// RUN: %{exits} 2 %{run} 2>&1 | grep 'hostcall.hip:.*unknown hostcall protocol'

#include "device.h"

using Word = unsigned long;

struct Mailboxes {
  volatile unsigned *sent, *answered;
  unsigned* taken;
  volatile Word (*requests)[2];
  volatile Word (*slots)[64][8];
  Word doorbell;
  unsigned count;
};

__device__ Word THROTTLE;

static __device__ Word call(Word descriptor, Word first, Word second) {
  const Mailboxes& boxes = *((Mailboxes* const*)__builtin_amdgcn_implicitarg_ptr())[10];
  const unsigned lane = __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));
  const unsigned box = (boxes.count - 1 - threadIdx.x / __builtin_amdgcn_wavefrontsize()) % 32;
  constexpr Word printfService = 2;
  boxes.requests[box][0] = __builtin_amdgcn_read_exec();
  boxes.requests[box][1] = printfService;
  volatile Word* slot = boxes.slots[box][lane];
  slot[0] = descriptor;
  slot[1] = first;
  slot[2] = second;
  boxes.sent[box] = !boxes.sent[box];
  THROTTLE = __builtin_readsteadycounter();
  while (boxes.sent[box] != boxes.answered[box])
    __builtin_amdgcn_s_sleep(1);
  return slot[0];
}

extern "C" __global__ void prints() {
  constexpr Word begins = 1, ends = 2, twoWords = 2 << 5, toStdout = 0;
  const Word message = call(begins | twoWords, toStdout, *(const Word*)"%u:%u\n\0");
  call(message | ends, blockIdx.x, threadIdx.x);
}
