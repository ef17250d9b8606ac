#include "format/pattern_tally.h"

#include <algorithm>
#include <utility>

namespace passtrace::format {
namespace {

/// Past this many in one step, a pattern's rewrites are counted and only the latest is described.
constexpr uint64_t describedRewrites = 1000;
constexpr uint64_t flushIntervalNs = 10'000'000;
/// Stands for the driver's own work, so that attempts too quick for the clock still add up.
constexpr uint64_t leastAttemptNs = 200;

} // namespace

PatternTally::Entry& PatternTally::noteAttempt(TextId pattern, uint64_t timeNs) {
  const auto [index, isNew] = indexes_.try_emplace(pattern, entries_.size());
  Entry& entry = isNew ? entries_.emplace_back(Entry{pattern}) : entries_[index->second];
  ++entry.attempts;
  entry.timeNs += timeNs;
  pendingNs_ += std::max(timeNs, leastAttemptNs);
  return entry;
}

void PatternTally::noteMismatch(TextId pattern, uint64_t timeNs) {
  noteAttempt(pattern, timeNs);
  flushIfDue();
}

void PatternTally::noteRewrite(TextId pattern, uint64_t timeNs, TextId operation,
                               SourcePlace place) {
  Entry& entry = noteAttempt(pattern, timeNs);
  entry.lastIteration = iteration_;
  entry.operation = operation;
  entry.place = place;
  ++entry.foldedRewrites;
  if (++entry.rewrites <= describedRewrites)
    writeRewrites(entry, false);
  flushIfDue();
}

void PatternTally::writeRewrites(Entry& entry, bool withPrevious) {
  writer_.stream().write(DecisionRecord{.kind = DecisionKind::Pattern,
                                        .step = step_,
                                        .name = entry.pattern,
                                        .message = {entry.operation},
                                        .place = entry.place,
                                        .repeats = entry.foldedRewrites - 1,
                                        .withPrevious = withPrevious});
  entry.foldedRewrites = 0;
}

void PatternTally::noteNotConverged() {
  DecisionRecord decision{
      .kind = DecisionKind::NotConverged,
      .step = step_,
      .name = writer_.text("IterationLimit"),
      .message = {writer_.argument(argument_key::words, "the rewrite did not converge")}};
  for (const Entry& entry : entries_)
    if (entry.rewrites != 0 && entry.lastIteration == iteration_)
      decision.details.push_back(entry.pattern);
  writer_.stream().write(std::move(decision));
}

void PatternTally::flushIfDue() {
  if (pendingNs_ >= flushIntervalNs)
    flush();
}

void PatternTally::flush() {
  bool wroteRewrites = false;
  for (Entry& entry : entries_) {
    if (entry.foldedRewrites != 0)
      writeRewrites(entry, std::exchange(wroteRewrites, true));
    if (entry.attempts != 0)
      writer_.stream().write(AttemptsRecord{step_, entry.pattern, entry.attempts, entry.timeNs});
    entry.attempts = entry.timeNs = 0;
  }
  pendingNs_ = 0;
}

} // namespace passtrace::format
