#pragma once

#include "import/compile.h"

#include <utility>

namespace passtrace::importers {

/// A line of an --mlir-timing report. It adds up all runs of one place in the pipeline.
struct TimingRow {
  std::string name;
  uint32_t depth = 0;
  /// Wall time. Empty where it is known to include that of other rows.
  std::optional<uint64_t> nanoseconds;
};

struct TimingReport {
  std::vector<TimingRow> rows;
  std::optional<uint64_t> total;
  bool isList = false;
};

/// Picks reports, as text or JSON, out of other output.
class MlirTimingReader {
public:
  /// Says whether the line is part of a report.
  bool add(std::string_view line);
  void addRow(std::string_view name, size_t depth, double seconds);
  bool isReading() const { return place_ == Rows; }
  uint64_t reportCount() const { return reportCount_; }
  std::vector<TimingReport> takeReports() { return std::exchange(reports_, {}); }

private:
  bool addTextRow(std::string_view line);
  bool addJsonRow(std::string_view line);

  enum Place : uint8_t { Outside, Heading, Rows } place_ = Outside;
  std::vector<TimingReport> reports_;
  uint64_t reportCount_ = 0;
};

/// Whether there are reports, and they name no pass that the compile lacks.
bool timesOnlyPassesOf(std::span<const TimingReport> reports, const Compile& compile);

/// One step for each row, one after the other. It sets the compile's duration.
EventList timingEvents(std::vector<TimingReport> reports, Compile& compile, UnitId root);

} // namespace passtrace::importers
