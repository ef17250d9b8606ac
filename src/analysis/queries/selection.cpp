#include "analysis/queries/selection.h"

#include "analysis/queries/damage.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>
#include <cctype>
#include <mutex>

namespace passtrace {
namespace {

bool sameIgnoringCase(std::string_view a, std::string_view b) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  return !a.empty() && std::ranges::equal(a, b, {}, lower, lower);
}

std::vector<std::string> unitNames(const Process& process) {
  std::vector<std::string> names;
  for (const Unit& unit : process.units)
    if (!unit.isPart && !unit.name.empty() && unit.members.empty())
      names.push_back(displayName(unit, unit.name));
  return names;
}

std::vector<std::string> passNames(const Process& process) {
  std::vector<std::string> names;
  for (const Pass& pass : std::span(process.passes).subspan(1)) {
    names.push_back(pass.name);
    if (!pass.pipelineName.empty())
      names.push_back(pass.pipelineName);
  }
  return names;
}

[[noreturn]] void failWithNearest(std::string_view what, std::string_view wanted,
                                  const std::vector<std::string>& names,
                                  const std::optional<std::string>& damage) {
  std::string nearest;
  for (const std::string& name : nearestMatches(wanted, names))
    nearest += "\n  " + printable(name);
  fail("there is no {} '{}'{}{}{}", what, printable(wanted),
       damage ? fmt::format(", unless it was lost ({})", *damage) : "",
       nearest.empty() ? "" : "; the nearest are:", nearest);
}

[[noreturn]] void failWithNearest(std::string_view what, std::string_view wanted,
                                  const Recording& recording,
                                  std::vector<std::string> (*namesIn)(const Process&)) {
  std::mutex lock;
  std::vector<std::string> best;
  std::optional<std::string> damage;
  recording.visitInParallel([&](const Process& process) {
    const std::vector<std::string> nearest = nearestMatches(wanted, namesIn(process));
    const std::scoped_lock guard(lock);
    best.insert(best.end(), nearest.begin(), nearest.end());
    damage = std::max(damage, damageWarning(recording, process));
  });
  failWithNearest(what, wanted, best, damage);
}

} // namespace

bool namesSymbol(std::string_view wanted, std::string_view symbol) {
  if (wanted == symbol || (wanted.starts_with('@') && wanted.substr(1) == symbol))
    return true;
  if (!symbol.starts_with('_') || wanted.starts_with("_Z"))
    return false;
  return wanted == demangleName(symbol) || (contains(wanted, "(") && wanted == demangle(symbol));
}

std::vector<UnitId> findUnits(const Process& process, std::string_view wanted) {
  std::vector<UnitId> found;
  for (size_t i = 1; i < process.units.size(); ++i) {
    const Unit& unit = process.units[i];
    const auto named = [&](const auto& rename) { return namesSymbol(wanted, rename.second); };
    if (!unit.isPart &&
        (namesSymbol(wanted, unit.name) || std::ranges::any_of(unit.renames, named)))
      found.push_back(static_cast<UnitId>(i));
  }
  return found;
}

bool hasUnitMatching(const Process& process, const NameFilter& filter) {
  return std::ranges::any_of(process.units, [&](const Unit& unit) {
    const auto matches = [&](const auto& rename) { return filter.matchesSymbol(rename.second); };
    return !unit.isPart && unit.level != Level::Frontend &&
           (filter.matchesSymbol(unit.name) || std::ranges::any_of(unit.renames, matches));
  });
}

bool hasFilter(const Process& process) {
  return std::ranges::any_of(process.properties, [](const auto& property) {
    return property.first.starts_with(format::property::filterPrefix);
  });
}

bool namesPass(std::string_view wanted, const Pass& pass) {
  return sameIgnoringCase(wanted, pass.name) || sameIgnoringCase(wanted, pass.pipelineName);
}

bool matchesPass(const NameFilter& filter, const Pass& pass) {
  return filter.matches(pass.name) ||
         (!pass.pipelineName.empty() && filter.matches(pass.pipelineName));
}

const std::string& settledName(const Process& process, UnitId id) {
  const Unit& unit = process.unit(id);
  return unit.level == Level::Mlir ? process.nameAt(id, process.lastMoment()) : unit.name;
}

std::string displayName(const Unit& unit, const std::string& name) {
  if (name.empty())
    return unit.kind;
  return unit.isSymbol ? demangle(name) : name;
}

void requireUnits(const Recording& recording, const NameFilter& units) {
  for (const std::string& pattern : units.patterns()) {
    bool isFound = false;
    for (size_t index = 0; index < recording.processCount() && !isFound; ++index)
      isFound = hasUnitMatching(recording.load(index), NameFilter(pattern));
    if (!isFound)
      failUnknownUnit(recording, pattern);
  }
}

void failUnknownUnit(const Recording& recording, std::string_view wanted) {
  failWithNearest("unit", wanted, recording, unitNames);
}

void failUnknownUnit(const Process& process, std::string_view wanted) {
  failWithNearest("unit", wanted, unitNames(process), damageWarning(process.caveats));
}

void failUnknownPass(const Recording& recording, std::string_view wanted) {
  failWithNearest("pass", wanted, recording, passNames);
}

} // namespace passtrace
