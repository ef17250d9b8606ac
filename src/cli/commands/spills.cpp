#include "analysis/assembly/spills.h"

#include "analysis/queries/selection.h"
#include "analysis/queries/source_files.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/printers.h"
#include "cli/replaying.h"
#include "cli/table.h"
#include "format/code_records.h"
#include "replay/engine/fill.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/text.h"

#include <fmt/format.h>

namespace passtrace::cli {
namespace {

std::string variableCell(const Spill& spill) {
  constexpr size_t shown = 3;
  const std::vector<std::string>& names =
      spill.variables.empty() ? spill.derivedVariables : spill.variables;
  const std::string list =
      fmt::format("{}{}", fmt::join(std::span(names).first(std::min(names.size(), shown)), ", "),
                  names.size() > shown ? ", ..." : "");
  return names.empty() ? "-" : spill.variables.empty() ? "(" + list + ")" : list;
}

std::string valueCell(const Spill& spill) {
  const size_t count = spill.values.size() + spill.heldFor.size();
  if (count == 0)
    return spill.isCalleeSaved ? "the caller's register" : "-";
  return (spill.values.empty() ? "for " + spill.heldFor[0] : spill.values[0]) +
         (count > 1 ? fmt::format(" (or {} more)", count - 1) : "");
}

std::string loopCell(const std::optional<SpillLoop>& loop) {
  if (!loop)
    return "-";
  const std::string_view place =
      std::string_view(loop->location).substr(0, loop->location.find(" <- "));
  return fmt::format("{}, depth {}",
                     !place.empty() ? std::string(place.substr(place.rfind('/') + 1))
                     : loop->offset ? fmt::format("{:#x}", *loop->offset)
                                    : loop->header,
                     loop->depth);
}

void printSpills(std::span<const Spill> spills) {
  const size_t reloads = std::ranges::count_if(spills, &Spill::isReload);
  printLine(paint(
      Colour::Bold,
      printable(fmt::format("{} in {}: {}, {}", demangle(spills[0].unit), spills[0].file,
                            plural(spills.size() - reloads, "spill"), plural(reloads, "reload")))));
  Table table({{"offset", Table::Right},
               {"kind"},
               {"instruction", Table::Left, 44},
               {"loop"},
               {"variable", Table::Left, 30},
               {"value", Table::Left, 70}});
  for (const Spill& spill : spills)
    table.addRow({spill.offset ? fmt::format("{:x}", *spill.offset) : "-",
                  spill.isReload ? "reload" : "spill", spill.text, loopCell(spill.loop),
                  variableCell(spill), valueCell(spill)});
  table.print();
}

class Spills : public Command {
public:
  void declare(Options& options) override {
    options.recording(path_);
    options.option("--unit", &unit_, "U", "Only this function");
    options.option("--file", &file_, "TEXT", "Only compiles of files with this in their name");
    options.json(json_);
    replaying_.declare(options);
  }

  int run() override {
    const Recording recording =
        replaying_.open(path_, {.unit = unit_, .file = file_, .lineage = true});
    warnOfDamage(recording.caveats());
    for (size_t index = 0; index < recording.processCount(); ++index)
      search(recording, recording.load(index));
    if (unit_ && !unitExists_)
      failUnknownUnit(recording, *unit_);
    if (functions_ == 0)
      fail("the recording has no spill counts for that: they need a function that went through the "
           "code generator of LLVM 22, under the native probe");
    if (listed_ == 0 && counted_ != 0)
      fail("spills and reloads were counted ({}), but not followed; record with --lineage and no "
           "filter",
           counted_);
    if (listed_ < counted_)
      printWarning(fmt::format("{} of {} spills and reloads were not followed, and are left out; "
                               "`passtrace report` says why",
                               counted_ - listed_, counted_));
    if (counted_ == 0)
      printNote("nothing was spilled");
    return Done;
  }

private:
  void search(const Recording& recording, const Process& process) {
    const std::vector<UnitId> named = unit_ ? findUnits(process, *unit_) : std::vector<UnitId>();
    unitExists_ = unitExists_ || !named.empty();
    std::vector<UnitId> functions;
    for (const Counter& counter : process.counters)
      if ((counter.name == format::counter::spills || counter.name == format::counter::reloads) &&
          (!unit_ || std::ranges::binary_search(named, counter.unit)) &&
          isInFile(process, counter.unit, file_)) {
        ++functions_;
        counted_ += counter.value;
        if (counter.value != 0)
          functions.push_back(counter.unit);
      }
    if (functions.empty() || !hasLineage(process))
      return;
    warnOfDamage(process.caveats);
    std::ranges::sort(functions);
    IrStore store(recording.file(process.index), process);
    const std::vector<Spill> spills = findSpills(recording.file(process.index), store, functions);
    for (auto first = spills.begin(), end = first; first != spills.end(); first = end) {
      end = std::find_if(first, spills.end(), [&](const Spill& spill) {
        return spill.unit != first->unit || spill.file != first->file;
      });
      startPager();
      if (json_) {
        std::for_each(first, end, printJsonRow<Spill>);
      } else {
        print(listed_ != 0 ? "\n" : "");
        printSpills({first, end});
      }
      listed_ += end - first;
    }
  }

  std::string path_;
  std::optional<std::string> unit_;
  std::string file_;
  bool json_ = false;
  Replaying replaying_;
  bool unitExists_ = false;
  size_t functions_ = 0;
  int64_t counted_ = 0;
  int64_t listed_ = 0;
};

const Registration<Spills>
    registration({"spills", "List each spill and reload, with its value, variable and loop",
                  "passtrace spills --unit main"});

} // namespace
} // namespace passtrace::cli
