#pragma once

#include "model/ir_store.h"
#include "replay/repro/recorded_command.h"

namespace passtrace {

/// The step that is to be reproduced, in a process that has its whole module.
struct ChosenStep {
  IrStore& store;
  StepIndex index;
  const RecordedCommand& command;
  const Process& process = store.process();
  const Step& step = process.steps[index];
  const Pass& pass = process.pass(step.pass);
};

/// How much of the compile a recipe runs.
enum class Scope : uint8_t { Pass, PartOfPipeline, Compiler };

/// One way to run a step again.
struct Recipe {
  Tool tool{};
  Scope scope{};
  /// The program and its options, without the input.
  Words command;
  /// The first of the recorded steps that it runs.
  StepIndex firstStep = 0;
  /// The point in the recording from which the module is taken, and the file that holds it. For
  /// `Scope::Compiler` it is the kept module.
  Moment moment{};
  std::string module;
  /// The module is cut down to the step's function.
  bool extractsFunction = false;
  /// A command that turns the module into `input.mir`, which is then the input.
  Words preparation;
  /// The command would go on past the step, so it needs `cutOff`.
  bool overshoots = false;
  /// Whether it runs code or takes options that the recording names.
  bool trustsRecording = false;
  /// How it differs from running just that pass, or empty.
  std::string remark;

  std::string input() const { return preparation.empty() ? module : "input.mir"; }
};

/// A pass of LLVM's uses these only if an earlier one has asked for them.
constexpr std::string_view moduleAnalyses = "require<globals-aa>,require<profile-summary>,";

struct RecipeOptions {
  /// In place of the stock tool.
  std::optional<std::string> program;
  /// In place of the pass's pipeline text.
  std::optional<std::string> pipeline;
};

/// The recipes for a stock tool.
struct Plan {
  /// The pass by itself, the likeliest way first.
  std::vector<Recipe> alone;
  /// Ever longer runs of the passes that led up to it: those on its function, and then those on the
  /// module.
  std::vector<Recipe> functionParts;
  std::vector<Recipe> moduleParts;
  /// `default<O2>` and its like. Some of their passes have settings that pipeline text cannot
  /// spell.
  std::vector<Recipe> stockPipelines;
};

/// Throws an Error for a step that no stock tool can run.
Plan planRecipes(const ChosenStep& chosen, const RecipeOptions& options);

/// The recorded compiler on the kept module. Empty if the recording keeps none.
std::optional<Recipe> recipeForCompiler(const ChosenStep& chosen);

// The parts of `planRecipes`.

Plan planForOpt(const ChosenStep& chosen, const RecipeOptions& options);
Plan planForLlc(const ChosenStep& chosen, const RecipeOptions& options, StepIndex firstOfBackEnd);
Plan planForMlir(const ChosenStep& chosen, const RecipeOptions& options);

/// The tool with the options that it takes over from the recorded command.
Recipe beginRecipe(const ChosenStep& chosen, const RecipeOptions& options, Tool tool,
                   std::string_view program);
/// The same for `llc`, on the module as it was at `start`.
Recipe beginLlcRecipe(const ChosenStep& chosen, const RecipeOptions& options, Moment start);
/// The same, but starting from an earlier step or one that holds the chosen one.
Recipe startingAt(const ChosenStep& chosen, Recipe recipe, StepIndex first);
void addPipeline(Recipe& recipe, std::string_view option, const std::string& pipeline);
/// A pass of the code generator as `-stop-after` takes it: `machine-cse`, or `machine-cse,1` for
/// its second run.
std::string instanceOf(const Process& process, StepIndex index, StepIndex firstOfBackEnd,
                       const std::string& name);

} // namespace passtrace
