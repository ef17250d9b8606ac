#include "analysis/advice/precompiled_headers.h"

#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace passtrace {
namespace {

using Header = PrecompiledHeaders::Header;
using NamedHeader = std::pair<const std::string, Header>;

/// Against the time that it takes to parse some headers: reading them back from a precompiled
/// header, in each compile, and making that, once.
constexpr double costOfLoading = 0.15;
constexpr double costOfMaking = 1.3;
/// A further header must add this much to the saving.
constexpr double leastFurtherGain = 0.02;

std::string sharedOptions(const Process& process) {
  const std::string_view file = process.fileOf(UnitId::None);
  const std::string extension = std::filesystem::path(file).extension();
  const bool isCxx = extension == ".cc" || extension == ".cpp" || extension == ".cxx";
  std::string options = fmt::format("{} {} {} {}", process.tool, isCxx ? ".cpp" : extension,
                                    process.property(format::property::target),
                                    process.property(format::property::device));
  std::string_view previous;
  for (const std::string& word : process.command) {
    const auto starts = [&](std::string_view prefix) { return word.starts_with(prefix); };
    const bool isMacro = previous == "-D" || previous == "-U" || starts("-D") || starts("-U");
    const bool isMode =
        std::ranges::any_of(std::array{"-std", "-O", "-f", "-m", "-g", "-pthread"}, starts);
    // Options with a path or a seed differ from file to file.
    if (isMacro || previous == "-x" || (isMode && !contains(word, "/") && !starts("-frandom-seed")))
      options += " " + word;
    previous = word;
  }
  return options;
}

/// What a header and those that it includes would add to the `covered` ones.
struct Addition {
  std::set<const Header*> headers;
  double gain = 0;
};

Addition additionOf(const Header& header, const std::set<const Header*>& covered) {
  Addition addition;
  for (std::vector<const Header*> waiting{&header}; !waiting.empty();) {
    const Header* next = waiting.back();
    waiting.pop_back();
    if (covered.contains(next) || !addition.headers.insert(next).second)
      continue;
    addition.gain +=
        static_cast<double>(next->time) * (1 - costOfLoading - costOfMaking / next->compiles);
    waiting.insert(waiting.end(), next->includes.begin(), next->includes.end());
  }
  return addition;
}

std::optional<Advice> adviseOnGroup(const PrecompiledHeaders::Group& group) {
  std::vector<const NamedHeader*> picked;
  std::set<const Header*> covered;
  double saving = 0;
  for (;;) {
    const NamedHeader* best = nullptr;
    double bestGain = leastFurtherGain * saving;
    for (const NamedHeader& candidate : group.headers) {
      const Header& header = candidate.second;
      if (header.askedFor < 2 || header.isRepeated || covered.contains(&header))
        continue;
      if (const double gain = additionOf(header, covered).gain; gain > bestGain)
        std::tie(best, bestGain) = std::pair(&candidate, gain);
    }
    if (best == nullptr)
      break;
    saving += bestGain;
    covered.merge(additionOf(best->second, covered).headers);
    picked.push_back(best);
  }
  if (picked.empty())
    return std::nullopt;

  Advice advice{.kind = Advice::Precompile,
                .name = picked.front()->first,
                .saving = static_cast<uint64_t>(saving),
                .files = group.files};
  advice.text = fmt::format(
      "Precompile {} for {} with the same options, using -fpch-instantiate-templates. "
      "CMake's target_precompile_headers does that.",
      picked.size() == 1 ? "this header" : "these headers", plural(group.files.size(), "file"));
  std::ranges::stable_sort(picked, {},
                           [](const NamedHeader* named) { return named->second.firstStep; });
  for (const NamedHeader* named : picked)
    advice.lines.push_back("#include \"" + named->first + "\"");
  return advice;
}

} // namespace

void PrecompiledHeaders::add(const Process& process, const FrontendTimes& frontend) {
  if (frontend.total.empty())
    return;
  Group& group = groups_[sharedOptions(process)];
  group.files.push_back(fileNameIn(process, process.fileOf(UnitId::None)));
  std::map<std::string_view, Header*> seen;
  std::vector<Header*> around(frontend.total.size());
  for (size_t i = 0; i < around.size(); ++i) {
    const Step& step = process.steps[i];
    const Unit& unit = process.unit(process.ownerOf(step.unit));
    const Unit& place = process.unit(step.unit);
    around[i] = step.parent != noStep ? around[step.parent] : nullptr;
    if (unit.kind == format::unit_kind::header) {
      Header& header = group.headers[unit.name];
      const bool isFirst = seen.emplace(unit.name, &header).second;
      header.compiles += isFirst ? 1 : 0;
      // An import has no lines, and only the source file is known to be the project's.
      header.askedFor += isFirst && (place.isPart || step.parent == noStep) ? 1 : 0;
      header.isRepeated |= !isFirst;
      header.firstStep = std::min(header.firstStep, i);
      if (around[i] != nullptr)
        around[i]->includes.insert(&header);
      around[i] = &header;
    } else if (step.parent == noStep && place.isPart &&
               unit.kind == format::unit_kind::instantiation) {
      // Clang leaves the functions that a header asks for until the end of the source.
      const auto asker = seen.find(std::string_view(place.name).substr(0, place.name.rfind(':')));
      around[i] = asker != seen.end() ? asker->second : nullptr;
    }
    if (around[i] != nullptr)
      around[i]->time += step.self;
  }
}

std::vector<Advice> PrecompiledHeaders::advise(uint64_t leastSaving) const {
  std::vector<Advice> rows;
  for (const auto& [options, group] : groups_)
    if (std::optional<Advice> advice = adviseOnGroup(group);
        advice && advice->saving >= leastSaving)
      rows.push_back(std::move(*advice));
  return rows;
}

} // namespace passtrace
