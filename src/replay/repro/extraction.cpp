#include "replay/repro/extraction.h"

#include "ir/symbols.h"
#include "support/files.h"
#include "support/subprocess.h"
#include "support/text.h"

#include <algorithm>
#include <set>

namespace passtrace {
namespace {

std::set<UnitId> withAncestors(const Process& process, UnitId unit) {
  std::set<UnitId> units{UnitId::None};
  for (; unit != UnitId::None; unit = process.unit(unit).parent)
    units.insert(unit);
  return units;
}

} // namespace

bool canExtractFunction(const ChosenStep& chosen) {
  const Process& process = chosen.process;
  const UnitId owner = process.ownerOf(chosen.step.unit);
  const Unit& unit = process.unit(owner);
  if (!unit.isSymbol || unit.isFile || !unit.members.empty())
    return false;
  const std::set<UnitId> around = withAncestors(process, unit.parent);
  for (size_t i = 1; i < process.units.size(); ++i)
    if (const auto other = static_cast<UnitId>(i);
        process.unit(other).isSymbol && !around.contains(other) &&
        around.contains(process.unit(other).parent) &&
        process.nameAt(other, chosen.step.before) != process.symbolOf(chosen.step) &&
        chosen.store.keptAt(other, chosen.step.before))
      return true;
  return false;
}

bool extractLlvmFunction(const Process& process, const std::string& symbol, const IrText& module,
                         Moment moment, const std::filesystem::path& file, const Words& options) {
  constexpr std::string_view keyword = "define ";
  const auto header = std::ranges::find_if(module, [&](const IrLine& line) {
    return line.text.starts_with(keyword) && process.nameAt(line.unit, moment) == symbol;
  });
  const std::string name = file.filename();
  if (header == module.end() || run({.command = Words{stockTool(process, "llvm-extract"), "-S",
                                                      "--func=" + symbol, name, "-o", name} +
                                                options,
                                     .directory = file.parent_path(),
                                     .captureOutput = true})
                                        .status != 0)
    return false;

  // llvm-extract exports the function. Give it back its own linkage, which passes look at.
  std::string text = readFile(file);
  const size_t start = text.find("\n" + std::string(keyword));
  if (start == std::string::npos)
    return false;
  text.replace(start + 1, text.find('@', start) - start - 1, header->text, 0,
               header->text.find('@'));
  writeFile(file, text);
  return true;
}

void extractMlirFunction(const ChosenStep& chosen, IrText& module, Moment moment) {
  const Process& process = chosen.process;
  const UnitId own = process.ownerOf(chosen.step.unit);
  const std::set<UnitId> path = withAncestors(process, own);
  // The symbol beside the path to the step's unit that a line is in, or none.
  const auto branchOf = [&](UnitId unit) {
    UnitId branch = UnitId::None;
    for (; !path.contains(unit); unit = process.unit(unit).parent)
      branch = unit;
    return unit == own || !process.unit(branch).isSymbol ? UnitId::None : branch;
  };

  std::map<UnitId, std::vector<std::string_view>> references;
  std::multimap<std::string_view, UnitId> unreached;
  for (const IrLine& line : module) {
    const UnitId branch = branchOf(line.unit);
    const auto [entry, isNew] = references.try_emplace(branch);
    if (isNew && branch != UnitId::None)
      unreached.emplace(process.nameAt(branch, moment), branch);
    std::ranges::copy(ir::symbolsIn(line.text), std::back_inserter(entry->second));
  }
  std::set<UnitId> kept;
  for (std::vector<UnitId> pending{UnitId::None}; !pending.empty();) {
    const UnitId branch = pending.back();
    pending.pop_back();
    kept.insert(branch);
    for (const std::string_view symbol : references[branch])
      while (const auto found = unreached.extract(symbol))
        pending.push_back(found.mapped());
  }
  std::erase_if(module, [&](const IrLine& line) { return !kept.contains(branchOf(line.unit)); });
}

} // namespace passtrace
