/* Markers for AMD GPU kernels in HIP, C++ and OpenCL C, with the same calls as AMD's header:
 *
 *   sqtt_marker_enter(name or number)   opens a scope
 *   sqtt_marker_exit(name or number)    closes the innermost scope
 *   sqtt_marker_point(name or number)   marks a moment
 *   sqtt_marker_data(name, value)       marks a moment, with the first active lane's value
 *
 * The first three also have a form that ends in `_id`, for a number. They all compile to nothing on
 * the host, and unless SQTT_ENABLED or AMD_SQTT_MARKER_ENABLE is 1. A name must be known at compile
 * time, and needs the passtrace-gpu plugin: without it the kernel does not link.
 */
#ifndef PASSTRACE_GPU_MARKERS_H
#define PASSTRACE_GPU_MARKERS_H

#if !defined(SQTT_ENABLED) && defined(AMD_SQTT_MARKER_ENABLE)
#define SQTT_ENABLED AMD_SQTT_MARKER_ENABLE
#elif !defined(SQTT_ENABLED)
#define SQTT_ENABLED 0
#endif

#define sqtt_marker_enter_id(number) sqtt_marker_enter((unsigned)(number))
#define sqtt_marker_exit_id(number) sqtt_marker_exit((unsigned)(number))
#define sqtt_marker_point_id(number) sqtt_marker_point((unsigned)(number))

#define SQTT_FLAG_EXIT_PREV 1u
#define SQTT_FLAG_ENTER 2u

#if SQTT_ENABLED && defined(__AMDGCN__)

#ifdef __HIP__
#define PASSTRACE_GPU_DEVICE __attribute__((device))
#define PASSTRACE_GPU_ANYWHERE __attribute__((host, device))
#else
#define PASSTRACE_GPU_DEVICE
#define PASSTRACE_GPU_ANYWHERE
#endif

#if defined(__OPENCL_C_VERSION__) || defined(__OPENCL_CPP_VERSION__)
#define PASSTRACE_GPU_NAME __constant const char*
#else
#define PASSTRACE_GPU_NAME const char*
#endif

/* `nodebug` gives a marker the line of its caller. */
#define PASSTRACE_GPU_MARKER                                                                       \
  static inline PASSTRACE_GPU_ANYWHERE                                                             \
      __attribute__((always_inline, nodebug, overloadable, unused)) void

#ifdef __cplusplus
extern "C" {
#endif
PASSTRACE_GPU_DEVICE void __sqtt_named_marker_enter(PASSTRACE_GPU_NAME name);
PASSTRACE_GPU_DEVICE void __sqtt_named_marker_exit(PASSTRACE_GPU_NAME name);
PASSTRACE_GPU_DEVICE void __sqtt_named_marker_point(PASSTRACE_GPU_NAME name);
PASSTRACE_GPU_DEVICE void __sqtt_named_marker_data(PASSTRACE_GPU_NAME name, unsigned value);
#ifdef __cplusplus
}
#endif

#ifdef __GFX9__
/* Without the empty assembly, LLVM would run the marker in a branch that no lane takes. */
#define PASSTRACE_GPU_TRACE(word)                                                                  \
  __asm__ volatile("");                                                                            \
  __builtin_amdgcn_s_ttracedata((int)(word))
#else
/* M0 takes four cycles to reach the trace, and LLVM does not wait for that. */
#define PASSTRACE_GPU_TRACE(word)                                                                  \
  unsigned m0;                                                                                     \
  __asm__ volatile("s_mov_b32 m0, %1\ns_nop 3\ns_ttracedata"                                       \
                   : "={m0}"(m0)                                                                   \
                   : "s"(__builtin_amdgcn_readfirstlane((int)(word))))
#endif

PASSTRACE_GPU_MARKER sqtt_marker_enter(PASSTRACE_GPU_NAME name) {
  __sqtt_named_marker_enter(name);
}
PASSTRACE_GPU_MARKER sqtt_marker_exit(PASSTRACE_GPU_NAME name) {
  __sqtt_named_marker_exit(name);
}
PASSTRACE_GPU_MARKER sqtt_marker_point(PASSTRACE_GPU_NAME name) {
  __sqtt_named_marker_point(name);
}
PASSTRACE_GPU_MARKER sqtt_marker_data(PASSTRACE_GPU_NAME name, unsigned value) {
  __sqtt_named_marker_data(name, value);
}

PASSTRACE_GPU_MARKER sqtt_marker_enter(unsigned number) {
  PASSTRACE_GPU_TRACE(number << 2 | SQTT_FLAG_ENTER);
}
PASSTRACE_GPU_MARKER sqtt_marker_exit(unsigned number) {
  (void)number;
  PASSTRACE_GPU_TRACE(SQTT_FLAG_EXIT_PREV);
}
PASSTRACE_GPU_MARKER sqtt_marker_point(unsigned number) {
  PASSTRACE_GPU_TRACE(number << 2);
}

#undef PASSTRACE_GPU_ANYWHERE
#undef PASSTRACE_GPU_DEVICE
#undef PASSTRACE_GPU_MARKER
#undef PASSTRACE_GPU_NAME
#undef PASSTRACE_GPU_TRACE

#else

/* Arguments are still evaluated, as they are when markers are on. */
#define sqtt_marker_enter(name) ((void)(name))
#define sqtt_marker_exit(name) ((void)(name))
#define sqtt_marker_point(name) ((void)(name))
#define sqtt_marker_data(name, value) ((void)(name), (void)(value))

#endif
#endif
