#include "analysis/queries/steps.h"
#include "analysis/queries/selection.h"
#include "cli/command.h"
#include "cli/kernel_printers.h"
#include "cli/output.h"
#include "cli/printers.h"
#include "cli/replaying.h"
#include "cli/table.h"
#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace passtrace::cli {
namespace {

/// "changed", "created f", "deleted 3", "skipped".
std::string describeEffect(const StepRow& row) {
  const Step& step = row.step();
  if (step.status != StepStatus::Ok)
    return std::string(nameOf(step.status));
  if (step.skipped)
    return "skipped";
  if (!row.changed().has_value())
    return "-";
  const UnitId own = row.process.ownerOf(step.unit);
  for (const Change* change : row.changes())
    if (row.focus.empty() ? change->unit == own
                          : std::ranges::binary_search(row.focus, change->unit))
      return std::string(nameOf(change->kind));
  return *row.changed() ? "changed" : "";
}

/// "1,204 (+1,190)". A step on a whole module has only the change.
std::string describeSize(const StepRow& row) {
  const std::optional<uint32_t> size = row.size();
  const int64_t change = row.sizeChange().value_or(0);
  if (change == 0)
    return size ? formatCount(*size) : "-";
  return fmt::format("{}({}{})", size ? formatCount(*size) + " " : "", change > 0 ? '+' : '-',
                     formatCount(std::abs(change)));
}

std::string describeUnit(const Process& process, const Step& step) {
  const UnitId owner = process.ownerOf(step.unit);
  const std::string name = displayName(process.unit(owner), process.symbolOf(step));
  return owner == step.unit ? name : name + " > " + process.labelAt(step.unit, step.before);
}

class Steps : public Command {
public:
  void declare(Options& options) override {
    options.recording(path_);
    options.option("--unit", &query_.unit, "U", "Steps on this unit, and others that changed it");
    options.option("--pass", &query_.pass, "P", "Runs of this pass");
    options.option("--file", &query_.file, "TEXT", "Steps in files with this in their name");
    options.flag("--changed", query_.changed, "Only steps that changed IR");
    options.json(json_);
    replaying_.declare(options);
  }

  int run() override {
    const Recording recording =
        query_.changed ? replaying_.open(path_, {.unit = query_.unit, .file = query_.file})
                       : Recording(path_);
    warnOfDamage(recording.caveats());
    Table table({{"step", Table::Right},
                 {"time", Table::Right},
                 {"self", Table::Right},
                 {"allocated", Table::Right},
                 {"size", Table::Right},
                 {"effect"},
                 {"pass", Table::Left, 56},
                 {"unit", Table::Left, 100}});
    const bool nested = !query_.changed && !query_.pass;
    size_t count = 0;
    std::optional<size_t> lastProcess;
    forEachStep(recording, query_, [&](const StepRow& row) {
      ++count;
      if (std::exchange(lastProcess, row.process.index) != row.process.index)
        warnOfDamage(row.process.caveats);
      if (json_)
        return printJsonRow(row);
      const Step& step = row.step();
      const std::string clock = clockOf(row.process);
      const std::string indent(nested ? std::min<size_t>(step.depth, 12) : 0, ' ');
      const auto measured = [&](const std::string& cell) {
        return lowerBoundCell(cell, step.atLeast);
      };
      table.addRow({std::to_string(row.process.firstStepId + row.index),
                    measured(timeCell(step.duration(), clock)),
                    measured(timeCell(step.selfTime(), clock)),
                    measured(bytesCell(step.hasMemory ? std::optional<int64_t>(step.memory.bytes)
                                                      : std::nullopt)),
                    describeSize(row), describeEffect(row) + describePressure(row.pressure),
                    indent + row.process.pass(step.pass).name, describeUnit(row.process, step)});
    });
    if (count == 0) {
      printNote("no step matches; `passtrace report` says what was recorded");
    } else if (!json_) {
      startPager();
      table.print();
    }
    return Done;
  }

private:
  std::string path_;
  StepQuery query_;
  bool json_ = false;
  Replaying replaying_;
};

const Registration<Steps> registration({"steps", "List steps in order of start",
                                        "passtrace steps --unit main --changed"});

} // namespace
} // namespace passtrace::cli
