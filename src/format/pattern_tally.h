#pragma once

#include "format/decision_writer.h"

namespace passtrace::format {

/// Counts the rewrite patterns of one step on one thread. The first rewrites by each pattern are
/// written at once, and all else every few milliseconds, so a pass that never ends leaves its
/// evidence without filling the disk.
class PatternTally {
public:
  PatternTally(DecisionWriter& writer, StepRef step) : writer_(writer), step_(step) {}

  /// `pattern` comes from `DecisionWriter::text`.
  void noteMismatch(TextId pattern, uint64_t timeNs);
  /// `operation` comes from `DecisionWriter::argument`, with `argument_key::operation`.
  void noteRewrite(TextId pattern, uint64_t timeNs, TextId operation, SourcePlace place);

  /// A driver that iterates to a fixed point starts another round.
  void beginIteration() { ++iteration_; }
  /// The driver has stopped at its limit. Writes which patterns fired in the last round.
  void noteNotConverged();

  /// Call this before the step ends.
  void flush();

private:
  struct Entry {
    TextId pattern{};
    uint64_t rewrites = 0;
    uint64_t lastIteration = 0;
    /// These are not written yet.
    uint64_t attempts = 0;
    uint64_t timeNs = 0;
    uint64_t foldedRewrites = 0;
    TextId operation{};
    SourcePlace place;
  };

  Entry& noteAttempt(TextId pattern, uint64_t timeNs);
  void writeRewrites(Entry& entry, bool withPrevious);
  void flushIfDue();

  DecisionWriter& writer_;
  StepRef step_;
  /// In order of first attempt.
  std::vector<Entry> entries_;
  std::unordered_map<TextId, uint32_t> indexes_;
  uint64_t iteration_ = 0;
  uint64_t pendingNs_ = 0;
};

} // namespace passtrace::format
