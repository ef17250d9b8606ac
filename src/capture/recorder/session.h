#pragma once

#include "capture/recorder/export.h"
#include "format/stream.h"
#include "support/name_filter.h"

#include <cstdint>

namespace passtrace::recorder {

/// What the environment asks for.
struct Settings {
  std::string directory;
  bool keepIr = true;
  bool decisions = false;
  /// Follow each instruction through the code generator, which takes too long to leave on.
  bool lineage = false;
  /// These limit which IR is kept. Every step is still timed.
  NameFilter passes;
  NameFilter units;
  /// Only versions that contain this, and those just before and after them.
  std::string text;
  bool topLevelOnly = false;

  bool wanted() const { return !directory.empty(); }
};

PASSTRACE_EXPORT const Settings& settings();

/// CLOCK_MONOTONIC, in nanoseconds.
PASSTRACE_EXPORT uint64_t monotonicNs();

/// Moves time 0 back to when the process started, before its libraries were loaded.
PASSTRACE_EXPORT void setProcessStart(uint64_t monotonic);
uint64_t sinceProcessStart();

/// The process's file, made at first use. Null if nothing is to be recorded, or no longer can be.
format::ProcessWriter* processWriter();

/// Writes what is known about the process as a whole.
void describeProcess(format::Stream& stream);

enum class Exit {
  Normal,
  /// `_exit`, which a signal handler may call. The records are left in their tails.
  Immediate,
};

/// Marks the recording of this process as complete. A normal exit does so by itself.
PASSTRACE_EXPORT void finishProcess(Exit kind);

} // namespace passtrace::recorder
