// Code that is written for either form of AMD's header links, and gets its markers.
// DEFINE: %{form} =
// DEFINE: %{check} = SQTT_TRACE_ADDRESSES=off SQTT_INSTRUMENT_MEMORY=none %{instrument} -- %{hip} %{form} %s -o kernel.co \
// DEFINE:   && passtrace gpu map --json kernel.co | jq -r 'select(.id) | "\(.kind) \(.name) \(.payload_words)"' \
// DEFINE:   | sort | FileCheck %s --match-full-lines \
// DEFINE:   && llvm-objdump -d kernel.co | grep -c s_ttracedata | grep -x 6
// REDEFINE: %{form} = --offload-arch=gfx942 -O2 -DPREFIX=__sqtt_named_marker_
// RUN: %{check}
// REDEFINE: %{form} = --offload-arch=gfx1200 -O2 -DPREFIX=sqtt_marker_
// RUN: %{check}
// REDEFINE: %{form} = --offload-arch=gfx1100 -O0 -DPREFIX=sqtt_marker_
// RUN: %{check}
// CHECK:      point item 1
// CHECK-NEXT: point marker_70 0
// CHECK-NEXT: point middle 0
// CHECK-NEXT: scope work 0

#if !AMD_SQTT_MARKER_ENABLE
#error "`gpu instrument` turns AMD's header on"
#endif

#define JOIN(prefix, name) prefix##name
#define EXPAND(prefix, name) JOIN(prefix, name)
#define MARKER(name) EXPAND(PREFIX, name)

extern "C" {
__attribute__((device)) void MARKER(enter)(const char*);
__attribute__((device)) void MARKER(exit)(const char*);
__attribute__((device)) void MARKER(point)(const char*);
__attribute__((device)) void MARKER(data)(const char*, unsigned);
}

// From gfx10, a number goes out through assembly, with its own wait.
static inline __attribute__((device, always_inline)) void pointNumbered(unsigned number) {
#ifdef __GFX9__
  __builtin_amdgcn_s_ttracedata(number << 2);
#else
  const unsigned word = __builtin_amdgcn_readfirstlane(number << 2);
  unsigned unused;
  __asm__ volatile("s_mov_b32 m0, %1\ns_nop %2\ns_ttracedata" : "={m0}"(unused) : "s"(word), "i"(3));
#endif
}

extern "C" __attribute__((global)) void kernel(unsigned* data) {
  MARKER(enter)("work");
  MARKER(data)("item", data[0]);
  MARKER(point)("middle");
  pointNumbered(70);
  MARKER(exit)(nullptr);
}
