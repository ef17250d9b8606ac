#pragma once

// A process as trace viewers want it: tracks of slices that nest, on one clock for the recording.

#include "export/exporters/file_labels.h"

#include <unordered_set>
#include <variant>

namespace passtrace::exporters {

struct Slice {
  /// Nanoseconds from the start of the recording's first process.
  uint64_t start = 0;
  uint64_t end = 0;
  /// Into `Process::steps`, or `Process::phases` on a track of phases.
  uint32_t index = 0;
  /// How many slices of the track enclose it.
  uint32_t depth = 0;
};

struct Track {
  std::string name;
  /// The system's thread id, where that is unique in the recording.
  uint32_t id = 0;
  bool holdsPhases = false;
  /// In order of start, a parent before its children.
  std::vector<Slice> slices;
};

struct Timeline {
  std::string title;
  /// The system's process id, where that is unique in the recording.
  uint32_t id = 0;
  /// Add this to one of the process's own times.
  uint64_t origin = 0;
  /// What a reader must know to trust the picture.
  std::vector<std::string> notes;
  std::vector<Track> tracks;
};

/// Lays out a recording's processes. It remembers the ids that it has given.
class TimelineBuilder {
public:
  explicit TimelineBuilder(const Recording& recording);
  Timeline layOut(const Process& process);

private:
  uint32_t claimId(uint64_t wanted);

  FileLabels files_;
  uint64_t firstStart_;
  std::unordered_set<uint32_t> usedIds_{0};
  /// Above any id that Linux gives.
  uint32_t spareId_ = 1 << 23;
};

struct Annotation {
  std::string_view key;
  std::variant<bool, int64_t, std::string_view> value;
};

/// Valid until the next one is asked for.
struct SliceLabel {
  std::string_view name;
  std::string_view category;
  std::vector<Annotation> annotations;
};

/// What a step is called on a timeline or a flame graph: its pass, or its header or template.
const std::string& frameName(const Process& process, const Step& step);

class SliceLabeller {
public:
  explicit SliceLabeller(const Process& process) : process_(process) {}
  const SliceLabel& label(const Track& track, const Slice& slice);

private:
  void labelStep(StepIndex index);
  void labelPhase(const Phase& phase);
  void addNumber(std::string_view key, uint64_t value);
  void addMemory(const std::optional<MemoryUse>& memory);

  const Process& process_;
  SliceLabel label_;
  /// Runs of steps share a unit, so its texts are kept until it or any IR changes.
  std::optional<std::pair<UnitId, Moment>> described_;
  std::string symbol_;
  std::string demangled_;
  std::string breadcrumb_;
};

} // namespace passtrace::exporters
