#ifndef PASSTRACE_PASSTRACE_H
#define PASSTRACE_PASSTRACE_H

/* Lets any compiler write a recording. Every function does nothing unless one is asked for, by
 * `passtrace record` or by the variable PASSTRACE_DIR, and none can fail.
 *
 * Strings are copied, and NULL counts as empty. Any thread may call; each has its own stack of
 * steps. With PASSTRACE_DISABLED defined, the functions are empty and there is nothing to link. */

#include <stddef.h>
#include <stdint.h>

#ifdef PASSTRACE_DISABLED
#define PASSTRACE_API static inline
#define PASSTRACE_BODY(...)                                                                        \
  {                                                                                                \
    __VA_ARGS__;                                                                                   \
  }
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#else
#define PASSTRACE_API __attribute__((visibility("default")))
#define PASSTRACE_BODY(...) ;
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using): this is C. */

/* What a pass works on. 0 means none. */
typedef uint32_t passtrace_unit;

typedef enum { PASSTRACE_OK, PASSTRACE_FAILED } passtrace_status;

typedef enum {
  PASSTRACE_REMARK,
  PASSTRACE_PASSED,
  PASSTRACE_MISSED,
  PASSTRACE_ANALYSIS
} passtrace_decision_kind;

/* NOLINTEND(modernize-use-using) */

/* clang-format off */

/* Whether anything, IR text or decisions are being recorded. Use these to skip costly printing. */
PASSTRACE_API int passtrace_is_recording(void) PASSTRACE_BODY(return 0)
PASSTRACE_API int passtrace_wants_ir(void) PASSTRACE_BODY(return 0)
PASSTRACE_API int passtrace_wants_decisions(void) PASSTRACE_BODY(return 0)

/* Describes the process. Queries know the keys "file", "compiler" and "target". */
PASSTRACE_API void passtrace_property(const char* key, const char* value) PASSTRACE_BODY()

/* A new unit, such as kind "function" and name "main", inside `parent`. 0 when not recording. */
PASSTRACE_API passtrace_unit passtrace_new_unit(passtrace_unit parent, const char* kind,
                                                const char* name) PASSTRACE_BODY(return 0)

/* One run of one pass. Steps nest, and each ends on the thread that began it. */
PASSTRACE_API void passtrace_step_begin(const char* pass, passtrace_unit unit) PASSTRACE_BODY()
PASSTRACE_API void passtrace_step_end(passtrace_status status) PASSTRACE_BODY()

/* A named stretch of the pipeline. Phases may nest and repeat. */
PASSTRACE_API void passtrace_phase_begin(const char* name) PASSTRACE_BODY()
PASSTRACE_API void passtrace_phase_end(const char* name) PASSTRACE_BODY()

/* The unit's IR from now on. Call it before the unit's first step, and before the end of each step
 * that may have changed it. Only the lines that differ are stored. */
PASSTRACE_API void passtrace_ir(passtrace_unit unit, const char* text, size_t size) PASSTRACE_BODY()

/* What the compiler said in the open step. `severity` is "error", "warning" or "note". */
PASSTRACE_API void passtrace_diagnostic(const char* severity, const char* text) PASSTRACE_BODY()

/* What the open step concluded. Lines and columns count from 1, and 0 means unknown. */
PASSTRACE_API void passtrace_decision(passtrace_decision_kind kind, const char* name,
                                      const char* message, const char* file, uint32_t line,
                                      uint32_t column) PASSTRACE_BODY()

/* A measurement of a unit, or of the process for unit 0. Values of one name and unit add up. */
PASSTRACE_API void passtrace_counter(const char* name, passtrace_unit unit, int64_t value)
    PASSTRACE_BODY()

/* Bytes of machine code of a function, or of a whole object for unit 0. */
PASSTRACE_API void passtrace_code_size(passtrace_unit unit, uint64_t bytes) PASSTRACE_BODY()

/* clang-format on */

#ifdef __cplusplus
}
#endif

#ifdef PASSTRACE_DISABLED
#pragma GCC diagnostic pop
#endif
#undef PASSTRACE_API
#undef PASSTRACE_BODY

#endif
