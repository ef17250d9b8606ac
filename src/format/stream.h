#pragma once

#include "format/ir_text.h"
#include "format/lane_writer.h"

#include <array>
#include <span>

namespace passtrace::format {

/// One thread's records. It has no clock: probes set the time as it passes, and importers as their
/// source gives it. Only one thread may use it at a time.
class Stream {
public:
  explicit Stream(ProcessWriter& file);

  ProcessWriter& file() const { return file_; }
  uint32_t id() const { return id_; }

  /// Stamps the records that follow, in nanoseconds from the process's start. It never goes back.
  void setTime(uint64_t time) { time_ = std::max(time_, time); }
  uint64_t time() const { return time_; }

  template <typename Record> void write(Record record) {
    constexpr Lane lane = Record::Kind::lane;
    if constexpr (requires(Observer& observer) { observer.see(record); })
      if (Observer* observer = file_.options().observer) [[unlikely]]
        observer->see(record);
    constexpr bool isTimed = lane != Lane::Ir && lane != Lane::Lineage;
    const bool fits = lanes_[static_cast<size_t>(lane)].write(isTimed ? time_ : 0, record);
    if (!fits)
      noteOversizedRecord();
    if constexpr (requires { record.idDelta; })
      lastFragment_ += fits ? record.idDelta : 0;
  }

  /// These choose the id.
  PassId definePass(PassRecord pass);
  UnitId defineUnit(UnitRecord unit);
  FragmentId defineFragment(std::string_view body);

  /// Says what `id` stands for. Near arguments count from `id`.
  void define(FragmentId id, Section section, FragmentId pattern,
              std::span<const Argument> arguments = {}, bool replaces = false);

  /// These fill in the depth.
  StepRef beginStep(StepBeginRecord step);
  void endStep(StepEndRecord step = {});
  uint32_t depth() const { return depth_; }
  uint32_t stepsBegun() const { return stepsBegun_; }

  /// Stores `change.version` of a unit, and notes the change in the open step.
  void writeVersion(const ChangeRecord& change, std::string_view edits);

  /// The number of the next text in the decisions lane. See DecisionWriter.
  uint32_t countDecisionText() { return ++decisionTexts_; }

  /// Writes out all that is pending, as the destructor does.
  void close();

private:
  int64_t deltaTo(FragmentId id) const { return static_cast<int64_t>(id) - lastFragment_; }
  void noteOversizedRecord();

  ProcessWriter& file_;
  uint32_t id_;
  uint64_t time_ = 0;
  uint32_t depth_ = 0;
  uint32_t stepsBegun_ = 0;
  uint32_t decisionTexts_ = 0;
  int64_t lastFragment_ = 0;
  std::string arguments_;
  std::array<LaneWriter, laneCount> lanes_;
};

} // namespace passtrace::format
