// DEFINE: %{run} = passtrace gpu run kernel.ll --block 64 --arg f32:1 --arg i32:0 --arg 'u8[1024]:iota' --kernel kernel
// RUN: %{hip} --offload-arch=gfx942 -O1 %s -o kernel.ll && %{run}
// RUN: %{hip} --offload-arch=gfx950 -O1 %s -o kernel.ll && %{run}

#include "device.h"

#define EXPECT(condition)                                                                          \
  if (!(condition))                                                                                \
  __builtin_trap()
#define AMD(name) __builtin_amdgcn_##name

// `one` and `zero` keep the compiler from working it out.
extern "C" __global__ void kernel(float one, int zero, unsigned char* bytes) {
  const unsigned lane = threadIdx.x;
  EXPECT(AMD(sdot4)(zero + 0x01ff0280, 0x05040302, 7, false) == 5 - 4 + 6 - 256 + 7);
  EXPECT(AMD(udot8)(zero + 0xf0000021, 0x20000043, 0, false) == 30 + 8 + 3);
  EXPECT(AMD(udot4)(zero + 0xff, 2, 0xffffff00, true) == 0xffffffff);
  EXPECT(AMD(fdot2)({_Float16(one), 2}, {3, 4}, 0.5, false) == 11.5);
  EXPECT(AMD(cvt_pkrtz)(one * 2051, 1e9).x == 2050 && AMD(cvt_pkrtz)(0, one * 1e9f).y == 65504);

  // Each number survives the way back, and a tie goes to the even neighbour.
  for (unsigned code = lane; code < 256; code += 64) {
    const float e4m3 = AMD(cvt_f32_fp8)(code << 8, 1), e5m2 = AMD(cvt_f32_bf8)(code, 0);
    EXPECT(e4m3 != e4m3 || AMD(cvt_pk_fp8_f32)(0, e4m3, 0x1234, true) == (code << 24 | 0x1234));
    EXPECT(e5m2 != e5m2 || AMD(cvt_pk_bf8_f32)(e5m2, 0, 0, false) == code);
  }
  const auto rounded = [](float value) {
    return AMD(cvt_f32_fp8)(AMD(cvt_pk_fp8_f32)(value, 0, 0, false), 0);
  };
  EXPECT(rounded(one * 17) == 16 && rounded(one * 19) == 20 && __builtin_isnan(rounded(one * 500)));

  __shared__ unsigned words[256];
  AMD(global_load_lds)(bytes + 63 - lane, (__attribute__((address_space(3))) void*)words, 1, 8, 0);
  EXPECT(words[2 + lane] == 71 - lane);

#ifdef __gfx950__
  EXPECT(AMD(cvt_f32_fp8)(zero + 0x7e, 0) == 448 && AMD(cvt_f32_bf8)(zero + 1, 0) == 0x1p-16);
  EXPECT(AMD(cvt_scalef32_pk_f32_fp4)(zero + 0xf100, 3, 1)[1] == -12);
  EXPECT(AMD(cvt_scalef32_pk_fp4_f32)(zero + 0x11, 4, 100, 4, 3) == 0x72000011);
  EXPECT(AMD(bitop3_b32)(zero + 0xf0, 0xcc, 0xaa, 0x6d) == 0xffffff6d);
  const auto swapped = AMD(permlane32_swap)(lane, lane + 100, false, false);
  EXPECT(swapped[0] == (lane < 32 ? lane : lane + 68) && swapped[1] == (lane < 32 ? lane + 32 : lane + 100));
#else
  EXPECT(AMD(cvt_f32_fp8)(zero + 0x7f, 0) == 240 && AMD(cvt_f32_bf8)(zero + 1, 0) == 0x1p-17);
#endif
}

// RUN: passtrace gpu run kernel.ll --block 1 --arg f32:1e6 --kernel saturates
extern "C" __global__ void saturates(float large) {
  AMD(s_setreg)(1 | 23 << 6, 1);
  EXPECT(AMD(cvt_pk_fp8_f32)(large, -large, 0, false) == 0xfe7e && _Float16(large) == 65504);
}
