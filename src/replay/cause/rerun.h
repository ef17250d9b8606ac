#pragma once

#include "analysis/compare/stages.h"
#include "replay/engine/consent.h"
#include "replay/repro/recipes.h"
#include "support/files.h"

namespace passtrace {

/// A file of IR, and the function in it that is followed.
struct RerunInput {
  std::filesystem::path file;
  std::string symbol;
};

struct Rerun {
  /// What the last stage added to the function, and the function as it left it.
  int64_t growth = 0;
  IrText result;
  RerunInput output;
};

/// Writes one side's IR to files, and runs that side's stages on any such file with `opt`, `llc` or
/// an MLIR tool. All of it throws an Error that says what stood in the way.
class Rerunner {
public:
  Rerunner(const PairedPipelines& pipelines, size_t side, AskToRun mayRun);

  /// The side's IR just before a row: its module, or the function cut out of that.
  RerunInput inputBefore(size_t row, bool wholeModule);

  /// Runs the side's stages of these rows, which ascend. A row of the code generator stands for all
  /// of code generation up to it, and must be the last.
  Rerun run(std::span<const size_t> rows, const RerunInput& input);

  /// Whether the other side ran the very same build of the compiler, with the same options.
  bool hasSameCompilerAs(const Rerunner& other) const;

private:
  const Stage* stageAt(size_t row) const { return pipelines_.rows[row][side_]; }
  const Recipe& recipeOf(StepIndex step);
  RecipeOptions toolFor(std::string_view name) const;
  Rerun runPasses(std::span<const size_t> rows, const RerunInput& input);
  Rerun runCodeGenerator(size_t row, const RerunInput& input);
  /// Measures the run of the stage `name` that has `earlierRuns` before it.
  Rerun record(const Recipe& recipe, const RerunInput& input, std::string_view name,
               size_t earlierRuns);
  std::filesystem::path newFile(std::string_view extension);

  const PairedPipelines& pipelines_;
  size_t side_;
  Compile& compile_;
  const Process& process_;
  RecordedCommand command_;
  bool wasRecordedHere_;
  AskToRun mayRun_;
  TemporaryDirectory scratch_;
  size_t files_ = 0;
  std::map<StepIndex, Recipe> recipes_;
  /// By the moment that they stand for, and whether they are whole.
  std::map<std::pair<Moment, bool>, RerunInput> inputs_;
  /// The user is asked once about each.
  std::set<std::string> tools_;
};

/// The function as a stage left it.
IrText resultOf(Compile& compile, const Compile::Levels& levels, const Stage& stage);

} // namespace passtrace
