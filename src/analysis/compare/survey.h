#pragma once

#include "analysis/compare/compare.h"
#include "analysis/compare/compile.h"
#include "analysis/compare/costs.h"
#include "analysis/compare/pairing.h"

namespace passtrace {

/// One side of a comparison: what its processes hold, without their IR.
class Survey {
public:
  Survey(const Recording& recording, size_t side, const CompareOptions& options)
      : recording(recording), side_(side), options_(options) {}

  /// Throws an Error if the side's function is unknown, or is several.
  void run();

  bool chooses(const Process& process, UnitId unit) const;
  /// Whether a file that it does not list may have been compiled all the same, or would have been.
  bool mayLackInputs() const { return !stops.empty() || lacksSomeIr_; }
  /// It keeps the last one open, as a linker's holds many inputs.
  Compile& open(size_t process);

  const Recording& recording;
  Costs costs;
  /// Where one function is compared, only the files that define it.
  std::vector<CompileInput> inputs;
  std::vector<Stop> stops;
  std::vector<Caveat> caveats;
  /// Those of `CompareOptions::units` that some unit matches.
  std::set<std::string> matchedPatterns;

private:
  bool choosesSymbol(const std::string& symbol) const;
  void addProcess(const Process& process);
  void findFunction(const Process& process, std::vector<CompileInput>& files);

  size_t side_;
  const CompareOptions& options_;
  /// The symbol of this side's one function, once it is found.
  std::optional<std::string> function_;
  bool lacksSomeIr_ = false;
  /// The last process, which is often the only one, need not be loaded twice.
  std::optional<Process> last_;
  std::unique_ptr<Compile> compile_;
};

/// Throws an Error for a pattern that matches no unit of either side.
void requireUnits(const Both<Survey>& surveys, const NameFilter& units);

} // namespace passtrace
