#pragma once

#include "gpu/report/wording.h"

/// The tables of `gpu report`, which the viewer shows too.
namespace passtrace::gpu {

/// A name has the part that tells it from the others at either end. Code is an instruction.
enum class ColumnKind : uint8_t { Figure, Word, Name, Code, Place, Source };

struct ReportColumn {
  std::string_view title;
  ColumnKind kind{};
};

struct ReportCell {
  std::string text;
  /// For sorting. Empty if it was not measured, or the order of the rows must stay.
  std::optional<double> value;
};

struct ReportRow {
  std::vector<ReportCell> cells;
  std::optional<SourceLine> location;
  std::string title;
  /// What there is to say of it beyond its cells, a sentence each.
  std::vector<std::string> details;
  LineNote note;
  /// Null for other rows. It points into the dispatch.
  const Site* site = nullptr;
  /// Its place in the program, for a row that has one.
  std::optional<size_t> order;
};

struct ReportSection {
  /// Stable, for addresses: "races", "conflicts".
  std::string_view name;
  std::string_view shortTitle;
  std::string title;
  std::vector<ReportColumn> columns;
  /// Worst first.
  std::vector<ReportRow> rows;
  /// What follows the table, or is empty.
  std::string_view footnote;
  /// Why there would be no rows.
  std::string_view whyEmpty;
};

constexpr std::string_view racesSection = "races";
constexpr std::string_view hotInstructionsSection = "hot";
constexpr std::string_view hotLinesSection = "hot-lines";

/// All of them, with or without rows.
std::vector<ReportSection> sectionsOf(const Dispatch& dispatch);

/// Why no section has a row, or nothing if one has.
std::optional<std::string_view> whyNoRows(const Dispatch& dispatch,
                                          std::span<const ReportSection> sections);

/// Why the dispatch does not hold the text of that file. With no name, why a row has no location.
std::string whyNoSource(const Dispatch& dispatch, std::string_view file);

} // namespace passtrace::gpu
