#pragma once

#include "analysis/blame/lowerings.h"
#include "model/definition_texts.h"
#include "model/recording.h"

#include <set>

namespace passtrace {

/// A unit as one change left it. `UnitId::None` stands for a unit that was deleted.
struct UnitState {
  UnitId unit{};
  Moment moment{};
  StepIndex author = noStep;
};

/// One process, indexed for comparing its units with another's.
class Compile {
public:
  /// A symbol's succession at each level that it went through.
  using Levels = std::map<Level, const Succession*>;

  Compile(const Recording& recording, Process loaded);

  /// By the names of the unit and of those around it, which are the same in another compile. A
  /// function that was translated from MLIR goes by its file and its names there.
  const std::map<std::string, Levels>& symbolsIn(std::string_view file) const {
    return symbols_.at(file);
  }
  /// Empty if no unit with IR has that symbol.
  Levels findSymbol(std::string_view symbol) const;
  std::span<const UnitId> childrenOf(UnitId unit) const {
    return children_[static_cast<size_t>(unit)];
  }
  bool hasIrAt(Level level) const { return levels_.contains(level); }
  /// Under different filters of passes, two recordings of one compile keep different versions.
  bool keptIrLike(const Compile& other) const;

  /// From now on, leaves out the code generator and the levels of which `other` has no record.
  void match(const Compile& other);
  bool isInBackEnd(StepIndex step) const { return step != noStep && inBackEnd_[step]; }
  bool isLeftOut(StepIndex step) const { return leavesOutBackEnd_ && isInBackEnd(step); }

  /// Those whose IR was kept, in order.
  std::vector<UnitState> statesOf(const Succession& succession) const;
  /// The states that give a symbol its size: those of each level until the next level has it.
  std::vector<std::pair<UnitState, Level>> sizedStatesOf(const Levels& levels) const;
  /// The unit that has the symbol's size at that moment. It may be none.
  UnitId unitAt(const Levels& levels, Moment moment) const;
  int64_t sizeOf(const UnitState& state) const {
    return state.unit == UnitId::None ? 0
                                      : process.changes[static_cast<size_t>(state.moment) - 1].size;
  }
  /// The steps that could have changed it, in order.
  std::vector<StepIndex> pipelineOf(const Succession& succession) const;

  /// Of the steps that ran on the symbol alone. Empty if none was timed.
  std::optional<uint64_t> timeOf(const Levels& levels) const;
  bool hasCounter(std::string_view name) const { return counters_.contains(name); }
  std::optional<uint64_t> counterOf(UnitId unit, std::string_view name) const;

  /// The function whose code starts at that offset in a section, or empty. Threads may share it.
  std::string_view functionAt(uint64_t offset);

  /// Frees the lines of the symbol's units.
  void forget(const Levels& levels);

  const Recording& recording;
  const Process process;
  IrStore store;
  DefinitionTexts definitions{store};
  /// It was killed, crashed, failed or is still running.
  const bool wasCutShort;
  const bool hasFilter;
  /// Of each unit whose IR it keeps at all.
  const bool keepsEveryVersion;

private:
  void addSymbols();

  std::vector<Lowering> lowerings_;
  std::map<std::string_view, std::map<std::string, Levels>> symbols_;
  std::set<Level> levels_;
  std::vector<std::vector<StepIndex>> stepsByUnit_;
  std::vector<std::vector<UnitId>> children_;
  std::map<std::string_view, std::unordered_map<UnitId, uint64_t>> counters_;
  /// By step.
  std::vector<bool> inBackEnd_;
  bool leavesOutBackEnd_ = false;
  std::set<Level> sharedLevels_;
  std::once_flag startsAreRead_;
  std::unordered_map<uint64_t, std::string_view> starts_;
};

} // namespace passtrace
