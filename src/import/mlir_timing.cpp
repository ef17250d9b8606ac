#include "import/mlir_timing.h"

#include "import/known_passes.h"
#include "support/text.h"

#include <charconv>
#include <cmath>
#include <unordered_set>

namespace passtrace::importers {
namespace {

constexpr uint32_t maxDepth = 1000;

bool isSpace(char letter) {
  return letter == ' ';
}

bool isInNumber(char letter) {
  return isDigit(letter) || letter == '.';
}

/// The operation of `'func.func' Pipeline`, or empty.
std::string_view anchorOf(std::string_view name) {
  return takePrefix(name, "'") && takeSuffix(name, "' Pipeline") ? name : "";
}

bool isTimingContainer(std::string_view name) {
  return !anchorOf(name).empty() || name.starts_with("Pipeline Collection : ");
}

bool isAnalysis(std::string_view name) {
  return name.starts_with("(A) ");
}

bool isPassRow(const TimingRow& row) {
  return !isTimingContainer(row.name) && !isAnalysis(row.name) && row.name != "Parser" &&
         row.name != "Output";
}

/// The end of the rows that lie in this one.
size_t endOfRow(std::span<const TimingRow> rows, size_t index) {
  size_t end = index + 1;
  while (end < rows.size() && rows[end].depth > rows[index].depth)
    ++end;
  return end;
}

/// Takes the time of the chosen passes out of the report.
void dropTimes(std::vector<TimingRow>& rows, const auto& isChosen) {
  std::vector<TimingRow*> outer;
  for (TimingRow& row : rows) {
    outer.resize(row.depth);
    if (row.nanoseconds && isPassRow(row) && isChosen(row))
      for (TimingRow* each : outer)
        if (each->nanoseconds)
          *each->nanoseconds -= std::min(*each->nanoseconds, *row.nanoseconds);
    if (isPassRow(row) ? isChosen(row) : !outer.empty() && !outer.back()->nanoseconds)
      row.nanoseconds.reset();
    outer.push_back(&row);
  }
}

bool exceedsTotal(const TimingReport& report) {
  constexpr uint64_t rounding = 50'000;
  uint64_t sum = 0;
  for (const TimingRow& row : report.rows)
    sum += row.depth == 0 ? row.nanoseconds.value_or(0) : 0;
  return report.total && sum > *report.total + *report.total / 20 + rounding * report.rows.size();
}

/// Moves the pipelines that follow the row into it, as far as its time allows.
void nestFollowingPipelines(std::vector<TimingRow>& rows, size_t runner) {
  constexpr uint64_t rounding = 100'000;
  uint64_t room = rows[runner].nanoseconds.value_or(0) + rounding;
  std::unordered_set<std::string> anchors;
  for (size_t next = endOfRow(rows, runner);
       next < rows.size() && !anchorOf(rows[next].name).empty() && rows[next].nanoseconds <= room &&
       anchors.insert(rows[next].name).second;) {
    room -= rows[next].nanoseconds.value_or(0);
    for (const size_t end = endOfRow(rows, next); next < end; ++next)
      ++rows[next].depth;
  }
}

/// A pipeline that a pass runs is listed at the top level, with one row for all passes that run one
/// on that kind of operation, and its time counts in those passes too. Returns whether any row has
/// lost its time.
bool removeDoubleCounts(TimingReport& report) {
  std::vector<TimingRow>& rows = report.rows;
  const auto isRunner = [](const TimingRow& row) { return runsOtherPasses(row.name); };
  const bool hasPipelines =
      std::ranges::any_of(rows, [](const TimingRow& row) { return isTimingContainer(row.name); });
  // A list names pipelines and analyses beside the passes that have the same time.
  if (report.isList)
    std::erase_if(rows, [](const TimingRow& row) {
      return isTimingContainer(row.name) || isAnalysis(row.name);
    });
  const auto runner = std::ranges::find_if(rows, isRunner);
  if (!report.isList && std::ranges::count_if(rows, isRunner) == 1 && runner->depth == 0)
    nestFollowingPipelines(rows, runner - rows.begin());
  else if (hasPipelines)
    dropTimes(rows, isRunner);

  // Other passes run pipelines too. The first to run each is listed just before it.
  if (exceedsTotal(report)) {
    std::unordered_set<std::string> suspects;
    std::string_view lastPass;
    for (const TimingRow& row : rows)
      if (isPassRow(row))
        lastPass = row.name;
      else if (row.depth == 0 && isTimingContainer(row.name))
        suspects.emplace(lastPass);
    dropTimes(rows, [&](const TimingRow& row) { return suspects.contains(row.name); });
  }
  if (exceedsTotal(report))
    for (TimingRow& row : rows)
      row.nanoseconds.reset();
  return std::ranges::any_of(rows, [](const TimingRow& row) { return !row.nanoseconds; });
}

/// With threads, each row has the time of its slowest thread, and a pipeline's passes may add up to
/// more than it took. They then share its time. So do rows that were rounded up.
void fitIntoParents(TimingReport& report) {
  std::vector<TimingRow>& rows = report.rows;
  constexpr size_t topLevel = SIZE_MAX;
  std::vector<size_t> parents(rows.size());
  std::unordered_map<size_t, uint64_t> sums;
  std::vector<size_t> open;
  for (size_t i = 0; i < rows.size(); ++i) {
    open.resize(rows[i].depth);
    sums[parents[i] = open.empty() ? topLevel : open.back()] += rows[i].nanoseconds.value_or(0);
    open.push_back(i);
  }
  for (size_t i = 0; i < rows.size(); ++i) {
    const auto& room = parents[i] == topLevel ? report.total : rows[parents[i]].nanoseconds;
    if (const uint64_t sum = sums[parents[i]]; rows[i].nanoseconds && room && sum > *room)
      rows[i].nanoseconds = static_cast<__uint128_t>(*rows[i].nanoseconds) * *room / sum;
  }
}

double readSeconds(std::string_view text) {
  double value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

} // namespace

bool MlirTimingReader::add(std::string_view line) {
  if (addJsonRow(line))
    return true;
  if (contains(line, "xecution time report ...") || contains(line, "xecution timing report ...")) {
    place_ = Heading;
  } else if (place_ == Heading && contains(line, "Wall Time")) {
    // LLVM's -time-passes has the same title, and a column more.
    place_ = contains(line, "User+System") ? Outside : Rows;
    reportCount_ += place_ == Rows ? 1 : 0;
  } else if (place_ == Rows && !addTextRow(line)) {
    // Other output may be mixed in.
    place_ = line.empty() ? Outside : Rows;
    return false;
  }
  return place_ != Outside;
}

/// `    0.0011 (  6.9%)    0.0007 (  5.2%)      CSE`. The last column is the wall time.
bool MlirTimingReader::addTextRow(std::string_view line) {
  const size_t columnsEnd = line.rfind("%)  ");
  if (columnsEnd == notFound)
    return false;
  std::string_view seconds = trim(line.substr(0, line.rfind('(', columnsEnd)));
  seconds.remove_prefix(seconds.find_last_of(" )") + 1);
  if (seconds.empty() || !isInNumber(seconds.back()))
    return false;
  line.remove_prefix(columnsEnd + 4);
  const size_t indent = takeWhile(line, isSpace).size();
  addRow(trim(line), indent / 2, readSeconds(seconds));
  if (trim(line) == "Total")
    place_ = Outside;
  return true;
}

/// MLIR writes one row a line, indented by its depth, also in the midst of other output.
bool MlirTimingReader::addJsonRow(std::string_view line) {
  const size_t indent = takeWhile(line, isSpace).size();
  if (!line.starts_with(R"({"user": {"duration":)") &&
      !line.starts_with(R"({"wall": {"duration":)"))
    return false;
  takeUntil(line, R"("wall": {"duration":)");
  takeWhile(line, isSpace);
  const std::string_view seconds = takeWhile(line, isInNumber);
  takeUntil(line, R"("name": ")");
  ++reportCount_;
  addRow(takeUntil(line, '"'), indent / 2, readSeconds(seconds));
  return true;
}

void MlirTimingReader::addRow(std::string_view name, size_t depth, double seconds) {
  constexpr double longest = 1e8;
  const auto nanoseconds =
      static_cast<uint64_t>(std::llround(std::clamp(seconds, 0.0, longest) * 1e9));
  if (reports_.empty() || reports_.back().total)
    reports_.emplace_back();
  TimingReport& report = reports_.back();
  const uint32_t deepest =
      report.rows.empty() ? 0 : std::min(report.rows.back().depth + 1, maxDepth);
  report.isList |= name == "root";
  if (name == "Total")
    report.total = nanoseconds;
  else if (name != "root" && name != "Rest" && !name.empty())
    report.rows.push_back(
        {std::string(name), static_cast<uint32_t>(std::min<size_t>(depth, deepest)), nanoseconds});
}

bool timesOnlyPassesOf(std::span<const TimingReport> reports, const Compile& compile) {
  std::unordered_set<std::string_view> names;
  for (size_t pass = 1; pass <= compile.passCount(); ++pass)
    names.insert(compile.pass(static_cast<PassId>(pass)).name);
  return !reports.empty() && std::ranges::all_of(reports, [&](const TimingReport& report) {
    return report.total && std::ranges::all_of(report.rows, [&](const TimingRow& row) {
             return !isPassRow(row) || names.contains(row.name);
           });
  });
}

EventList timingEvents(std::vector<TimingReport> reports, Compile& compile, UnitId root) {
  struct Open {
    UnitId unit;
    uint64_t next;
  };
  EventList events;
  uint64_t elapsed = 0;
  for (TimingReport& report : reports) {
    compile.addCaveat("times_overlap",
                      "the timing report does not tell the time of a pass that runs a pipeline "
                      "from that of the pipeline, so such a pass has none",
                      removeDoubleCounts(report) ? 1 : 0);
    fitIntoParents(report);
    std::vector<Open> open{{root, elapsed}};
    for (const TimingRow& row : report.rows) {
      open.resize(row.depth + 1);
      auto [unit, start] = open.back();
      if (const std::string_view kind = anchorOf(row.name); !kind.empty())
        unit = compile.unitFor({.parent = unit, .kind = kind, .level = Level::Mlir});
      const PassId pass = compile.passFor(
          {.name = row.name, .level = Level::Mlir, .container = isTimingContainer(row.name)});
      open.back().next += row.nanoseconds.value_or(0);
      events.push_back({.depth = row.depth,
                        .unit = unit,
                        .pass = pass,
                        .flags = row.nanoseconds ? 0U : format::StepBeginRecord::Untimed,
                        .start = start,
                        .end = open.back().next});
      open.push_back({unit, start});
    }
    elapsed = std::max(open[0].next, elapsed + report.total.value_or(0));
  }
  compile.setDuration(elapsed);
  return events;
}

} // namespace passtrace::importers
