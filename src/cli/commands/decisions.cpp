#include "analysis/decisions/annotate.h"
#include "analysis/decisions/notes.h"
#include "analysis/queries/selection.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/table.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/terminal.h"
#include "support/text.h"

#include <algorithm>

namespace passtrace::cli {
namespace {

constexpr uint64_t defaultLimit = 40;

const std::map<std::string, DecisionGrouping> groupings{
    {"message", DecisionGrouping::Message}, {"step", DecisionGrouping::Step},
    {"name", DecisionGrouping::Name},       {"pass", DecisionGrouping::Pass},
    {"unit", DecisionGrouping::Unit},       {"file", DecisionGrouping::File}};

std::string shortPath(const std::string& file) {
  std::error_code ignored;
  static const std::string here = std::filesystem::current_path(ignored).native() + "/";
  return file.starts_with(here) ? file.substr(here.size()) : file;
}

std::string sourcePlaceOf(const DecisionRow& row) {
  std::string place = row.line != 0 ? fmt::format("{}:{}", shortPath(row.file), row.line) : "";
  if (row.column != 0)
    place += fmt::format(":{}", row.column);
  if (!row.unit.empty())
    place += (place.empty() ? "" : " in ") + demangleName(row.unit);
  return place;
}

/// The message, and then what explains it or came of it.
std::vector<std::string> linesOf(const DecisionRow& row) {
  std::vector<std::string> lines{demangleSymbolsIn(trim(row.text))};
  for (const std::string& reason : row.reasons)
    lines.push_back("  because: " + reason);
  for (const DecisionRow::Argument& argument : row.arguments)
    if (argument.key == format::argument_key::original)
      lines.push_back("  original: " + argument.value);
  if (row.attempts)
    lines[0] += fmt::format("{}({}, {})", row.text.empty() ? "" : " ",
                            plural(*row.attempts, "attempt"), durationCell(row.timeNs));
  if (row.madeGood)
    lines.push_back(fmt::format("  made good by {} in step {}", row.madeGood->pass,
                                static_cast<uint64_t>(row.madeGood->step)));
  return lines;
}

void printMessages(std::span<const DecisionRow> rows) {
  for (const DecisionRow& row : rows) {
    const Colour colour = row.kind == "passed" || row.madeGood ? Colour::Green
                          : row.kind == "missed"               ? Colour::Yellow
                          : row.kind == keepsFiringKind        ? Colour::Red
                                                               : Colour::Cyan;
    std::string line = fmt::format("{:>7}  {}", formatCount(row.count), paint(colour, row.label()));
    const std::string step =
        row.step ? fmt::format("step {}", static_cast<uint64_t>(*row.step)) : "";
    for (const std::string& part : {row.name, row.pass, step, sourcePlaceOf(row)})
      if (!part.empty())
        line += "  " + printable(part);
    printLine(line);
    for (const std::string& text : linesOf(row))
      if (!text.empty())
        printLine("         " + printable(text));
  }
}

void printTotals(std::span<const DecisionRow> rows, DecisionGrouping grouping) {
  const bool hasAttempts =
      std::ranges::any_of(rows, [](const auto& row) { return row.attempts.has_value(); });
  std::vector<Table::Column> columns{{"count", Table::Right}, {"kind"}};
  if (hasAttempts)
    columns.insert(columns.end(), {{"attempts", Table::Right}, {"time", Table::Right}});
  if (grouping == DecisionGrouping::Name)
    columns.push_back({"name", Table::Left, 80});
  columns.push_back({grouping == DecisionGrouping::Unit   ? "unit"
                     : grouping == DecisionGrouping::File ? "file"
                                                          : "pass"});
  Table table(std::move(columns));
  for (const DecisionRow& row : rows) {
    std::vector<std::string> cells{formatCount(row.count), row.label()};
    if (hasAttempts)
      cells.insert(cells.end(),
                   {row.attempts ? formatCount(*row.attempts) : "-", durationCell(row.timeNs)});
    if (grouping == DecisionGrouping::Name)
      cells.push_back(row.name);
    cells.push_back(grouping == DecisionGrouping::Unit   ? demangleName(row.unit)
                    : grouping == DecisionGrouping::File ? shortPath(row.file)
                                                         : row.pass);
    table.addRow(std::move(cells));
  }
  table.print();
}

/// Keeps the source's tabs, so that a caret lines up with its column.
std::string indentTo(std::string_view source, uint32_t column) {
  std::string indent;
  for (const std::string_view part : split(source.substr(0, std::max(column, 1U) - 1), '\t'))
    indent += std::string(displayWidth(printable(part)), ' ') + '\t';
  indent.pop_back();
  return indent;
}

void printAnnotated(const AnnotatedSource& source) {
  auto row = source.report.rows.begin();
  for (size_t i = 0; i < source.lines.size(); ++i) {
    std::string shown;
    for (const std::string_view part : split(source.lines[i], '\t'))
      shown += printable(part) + '\t';
    shown.pop_back();
    printLine(paint(Colour::Dim, fmt::format("{:>6} |", i + 1)) + shown);
    for (; row != source.report.rows.end() && row->line == i + 1; ++row) {
      std::string lead = fmt::format("^ {}{} {}: ", row->label(),
                                     row->count > 1 ? fmt::format(" x{}", row->count) : "",
                                     row->category.empty() ? row->name : row->category);
      for (const std::string& text : linesOf(*row)) {
        printLine(paint(Colour::Dim, "       |") + indentTo(source.lines[i], row->column) +
                  paint(Colour::Cyan, printable(lead + text)));
        lead.clear();
      }
    }
  }
  if (row != source.report.rows.end())
    printWarning("some decisions lie past the end of the file, so it has changed since");
}

class DecisionsCommand : public Command {
public:
  void declare(Options& options) override {
    std::vector<std::string> names;
    names.reserve(groupings.size());
    for (const auto& [name, grouping] : groupings)
      names.push_back(name);
    options.recording(path_);
    options.option("--by", &by_, "GROUP", "What to count together").oneOf(std::move(names));
    options.option("--kind", &kinds_, "LIST", "Only these kinds: " + allKinds());
    options.option("--name", &names_, "LIST", "Only these remarks, patterns, folds or rules");
    options.option("--pass", &passes_, "LIST", "Only these passes or remark categories");
    options.option("--unit", &units_, "LIST", "Only these functions or operations");
    options.option("--file", &files_, "LIST", "Only these source files");
    options.option("--line", &line_, "FILE:LINE", "Only this source line");
    options.option("--step", &step_, "N", "Only this step and those in it");
    options.option("--annotate", &annotate_, "FILE", "Show a source file with its decisions");
    options.option("--limit", &limit_, "N", "At most this many rows; 0 for all");
    options.json(json_);
  }

  int run() override {
    const Recording recording(path_);
    const DecisionQuery query = makeQuery(recording);
    if (!annotate_) {
      const DecisionReport report = findDecisions(recording, query);
      printRows(report.rows, query.grouping);
      printNotes(recording, report);
      return Done;
    }
    const AnnotatedSource source = annotateSource(recording, query, *annotate_);
    if (json_) {
      printRows(source.report.rows, query.grouping);
    } else {
      startPager();
      printAnnotated(source);
    }
    printNotes(recording, source.report);
    return Done;
  }

private:
  static std::string allKinds() {
    std::string kinds = fmt::format("{}, {}", keepsFiringKind, foldKind);
    for (size_t kind = 0; kind < decisionKindCount; ++kind)
      (kinds += ", ") += nameOf(static_cast<DecisionKind>(kind));
    return kinds;
  }

  DecisionQuery makeQuery(const Recording& recording) const {
    DecisionQuery query{.grouping = groupings.at(by_),
                        .kinds = NameFilter(kinds_),
                        .names = NameFilter(names_),
                        .passes = NameFilter(passes_),
                        .units = NameFilter(units_),
                        .files = NameFilter(files_)};
    const std::string kinds = allKinds();
    for (const std::string& pattern : query.kinds.patterns())
      if (std::ranges::none_of(split(kinds, ','), [&](std::string_view kind) {
            return NameFilter(pattern).matches(trim(kind));
          }))
        fail("there is no kind '{}'; the kinds are {}", printable(pattern), kinds);
    requireUnits(recording, query.units);
    if (line_) {
      const size_t colon = line_->rfind(':');
      const uint64_t line = parseUnsigned(line_->substr(colon + 1)).value_or(0);
      if (colon == std::string::npos || colon == 0 || line == 0 || line > UINT32_MAX)
        fail("--line takes FILE:LINE, such as main.c:12, not '{}'", printable(*line_));
      query.source = line_->substr(0, colon);
      query.line = line;
    }
    if (step_) {
      query.step = static_cast<StepId>(*step_);
      recording.locate(*query.step);
    }
    return query;
  }

  void printRows(std::span<const DecisionRow> rows, DecisionGrouping grouping) const {
    const uint64_t limit = limit_.value_or(json_ ? 0 : defaultLimit);
    const auto shown = rows.first(limit == 0 ? rows.size() : std::min(limit, rows.size()));
    if (json_) {
      for (const DecisionRow& row : shown)
        printJsonRow(row);
      return;
    }
    if (rows.empty())
      return;
    startPager();
    if (grouping == DecisionGrouping::Message || grouping == DecisionGrouping::Step)
      printMessages(shown);
    else
      printTotals(shown, grouping);
    uint64_t total = 0;
    for (const DecisionRow& row : rows)
      total += row.kind == keepsFiringKind ? 0 : row.count;
    std::string summary = plural(total, "decision") + " in " + plural(rows.size(), "row");
    if (shown.size() < rows.size())
      summary += fmt::format("; {} not shown (--limit 0 shows all, --by name sums up)",
                             formatCount(rows.size() - shown.size()));
    printLine(paint(Colour::Dim, summary));
  }

  static void printNotes(const Recording& recording, const DecisionReport& report) {
    if (!report.recorded) {
      const auto [reason, command] = explainNoDecisions(recording);
      printNote(command.empty() ? reason : reason + ": " + command);
    } else if (report.rows.empty()) {
      printNote("no decision matches");
    }
    if (const std::string note = noteOnLocations(report); !note.empty())
      printNote(note);
    for (const Caveat& caveat : report.caveats)
      printWarning(printable(caveat.explanation));
  }

  std::string path_;
  std::string by_ = "message";
  std::string kinds_;
  std::string names_;
  std::string passes_;
  std::string units_;
  std::string files_;
  std::optional<std::string> line_;
  std::optional<uint64_t> step_;
  std::optional<std::string> annotate_;
  std::optional<uint64_t> limit_;
  bool json_ = false;
};

const Registration<DecisionsCommand>
    registration({"decisions", "Show what the compiler decided, grouped and counted",
                  "passtrace decisions --kind missed --pass loop-vectorize"});

} // namespace
} // namespace passtrace::cli
