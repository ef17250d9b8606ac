#include "replay/cause/rerun.h"

#include "analysis/compare/rows.h"
#include "analysis/queries/step_ir.h"
#include "capture/launch/record.h"
#include "capture/recorder/environment.h"
#include "model/comparable_ir.h"
#include "replay/repro/check.h"
#include "replay/repro/extraction.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>
#include <csignal>

namespace passtrace {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view optPipeline = "-passes=";
constexpr std::string_view mlirPipeline = "--pass-pipeline=";

/// One command that runs the passes of all the recipes in turn.
Recipe joinRecipes(std::span<const Recipe* const> recipes) {
  Recipe joined = *recipes[0];
  joined.command.pop_back();
  const bool isMlir = joined.tool == Tool::MlirOpt;
  std::string root;
  std::string passes = isMlir ? "" : std::string(moduleAnalyses);
  for (const Recipe* recipe : recipes) {
    for (const std::string& word : std::span(recipe->command).first(recipe->command.size() - 1))
      if (std::ranges::count(joined.command, word) == 0)
        joined.command.push_back(word);
    joined.trustsRecording |= recipe->trustsRecording;
    std::string text = recipe->command.back().substr((isMlir ? mlirPipeline : optPipeline).size());
    if (isMlir) {
      root = text.substr(0, text.find('(') + 1);
      text = text.substr(root.size(), text.size() - root.size() - 1);
    }
    passes += text + ",";
  }
  passes.pop_back();
  joined.command.push_back(isMlir ? fmt::format("{}{}{})", mlirPipeline, root, passes)
                                  : fmt::format("{}{}", optPipeline, passes));
  return joined;
}

} // namespace

IrText resultOf(Compile& compile, const Compile::Levels& levels, const Stage& stage) {
  return normalizedAt(compile.definitions, compile.unitAt(levels, stage.after), stage.after,
                      comparedEquality);
}

Rerunner::Rerunner(const PairedPipelines& pipelines, size_t side, AskToRun mayRun)
    : pipelines_(pipelines), side_(side), compile_(*pipelines.compiles[side]),
      process_(compile_.process), command_(compile_.recording.file(process_.index), process_),
      wasRecordedHere_(wasRecordedHere(compile_.recording.file(process_.index), process_)),
      mayRun_(std::move(mayRun)) {}

bool Rerunner::hasSameCompilerAs(const Rerunner& other) const {
  const auto setupOf = [](const Rerunner& side) {
    return std::tuple(side.command_.kept().builds, side.command_.optionsForKeptModule(),
                      side.process_.property(format::property::pipeline));
  };
  return command_.keepsModule() && other.command_.keepsModule() &&
         !command_.kept().builds.empty() && setupOf(*this) == setupOf(other);
}

fs::path Rerunner::newFile(std::string_view extension) {
  return scratch_.path() / fmt::format("{}{}", ++files_, extension);
}

RerunInput Rerunner::inputBefore(size_t row, bool wholeModule) {
  const Moment moment = pipelines_.momentBefore(row, side_);
  if (const auto known = inputs_.find({moment, wholeModule}); known != inputs_.end())
    return known->second;
  const UnitId unit = pipelines_.unitBefore(row, side_);
  const UnitId root = unit == UnitId::None ? unit : outermostWithIr(process_, unit, moment);
  if (root == UnitId::None || compile_.hasFilter)
    fail("{} does not have the module at that step", letterOf(side_));
  const RerunInput input{newFile(extensionFor(process_.unit(unit).level)),
                         process_.nameAt(unit, moment)};
  const IrText module = IrPrinter(compile_.store).print(root, moment);
  writeFile(input.file, joinLines(module));
  if (!wholeModule && !extractLlvmFunction(process_, input.symbol, module, moment, input.file,
                                           {"--keep-const-init"}))
    fail("llvm-extract cannot cut the function out of {}'s module", letterOf(side_));
  return inputs_[{moment, wholeModule}] = input;
}

/// Two builds of one LLVM major may be the very thing that is compared, so a tool of the compiler's
/// own build is better than the stock one.
RecipeOptions Rerunner::toolFor(std::string_view name) const {
  const fs::path program = command_.kept().program;
  const bool isThatTool = program.filename().native().starts_with(name);
  const fs::path tool = isThatTool ? program : program.parent_path() / name;
  if (!wasRecordedHere_ || !program.is_absolute() || !isProgram(tool))
    return {};
  const std::optional<fs::path> stock = findProgram(stockTool(process_, name));
  return stock && fs::equivalent(*stock, tool) ? RecipeOptions() : RecipeOptions{tool};
}

const Recipe& Rerunner::recipeOf(StepIndex step) {
  if (const auto known = recipes_.find(step); known != recipes_.end())
    return known->second;
  const ChosenStep chosen{compile_.store, step, command_};
  const Level level = chosen.pass.level;
  Recipe recipe =
      level == Level::Llvm || level == Level::Mlir
          ? planRecipes(chosen, toolFor(level == Level::Llvm ? "opt" : "mlir-opt")).alone[0]
          : Recipe{Tool::Other};
  if (recipe.tool != Tool::Opt && recipe.tool != Tool::MlirOpt)
    fail("no tool can run {} by itself", printable(chosen.pass.name));
  // The inliner's pipeline text has no level either.
  if (chosen.pass.name == "InlinerPass" && command_.optimisationLevel() == "-O3")
    recipe.command.insert(recipe.command.end() - 1, "-inlinedefault-threshold=250");
  return recipes_[step] = std::move(recipe);
}

Rerun Rerunner::run(std::span<const size_t> rows, const RerunInput& input) {
  const Stage* last = stageAt(rows.back());
  if (last == nullptr || !compile_.isInBackEnd(last->step))
    return runPasses(rows, input);
  return runCodeGenerator(rows.back(), runPasses(rows.first(rows.size() - 1), input).output);
}

Rerun Rerunner::runPasses(std::span<const size_t> rows, const RerunInput& input) {
  std::vector<const Recipe*> recipes;
  std::vector<std::string_view> names;
  for (const size_t row : rows)
    if (const Stage* stage = stageAt(row)) {
      recipes.push_back(&recipeOf(stage->step));
      names.push_back(stage->name);
    }
  if (recipes.empty())
    return {.output = input};
  return record(joinRecipes(recipes), input, names.back(),
                std::ranges::count(names, names.back()) - 1);
}

Rerun Rerunner::runCodeGenerator(size_t row, const RerunInput& input) {
  const Stage& stage = *stageAt(row);
  const std::span earlier(pipelines_.stages[side_].data(), &stage);
  const auto first = std::ranges::find_if(
      pipelines_.stages[side_], [&](const Stage& each) { return compile_.isInBackEnd(each.step); });
  const Recipe recipe =
      beginLlcRecipe({compile_.store, first->step, command_}, toolFor("llc"), first->before);
  return record(recipe, input, stage.name, std::ranges::count(earlier, stage.name, &Stage::name));
}

Rerun Rerunner::record(const Recipe& recipe, const RerunInput& input, std::string_view name,
                       size_t earlierRuns) {
  const std::string& tool = recipe.command[0];
  if (recipe.trustsRecording && !wasRecordedHere_ && !tools_.contains(tool) &&
      !mayRun_(recipe.command))
    fail("that runs options which the recording names; --yes agrees to that");
  if (!findProgram(tool))
    fail("{} is not installed", printable(tool));
  tools_.insert(tool);

  Rerun rerun{.output = {newFile(input.file.extension().native()), input.symbol}};
  constexpr uint64_t margin = 30;
  RecordRequest request{newFile(".rec")};
  request.invocation = {.command = timeLimit(margin + process_.end / 250'000'000) + recipe.command +
                                   Words{input.file, "-o", rerun.output.file},
                        .environment = {{environment::ir, "changed"},
                                        {environment::decisions, std::nullopt},
                                        {environment::filterPass, std::nullopt},
                                        {environment::filterUnit, std::nullopt}},
                        .directory = scratch_.path(),
                        .captureOutput = true};
  const RecordResult result = passtrace::record(request);
  if (result.outcome.signal == SIGINT || result.outcome.signal == SIGTERM)
    throw std::runtime_error("the replay was interrupted");
  if (result.outcome.status != 0 || !result.recordedAny)
    fail("{} exits with status {}{}{}", printable(tool), result.outcome.status,
         firstError(result.outcome.output), result.failure);

  const Recording recording(request.output);
  Compile compile(recording, recording.load(0));
  const Compile::Levels levels = compile.findSymbol(input.symbol);
  for (const Stage& stage : stagesOf(compile, levels))
    if (stage.name == name && earlierRuns-- == 0) {
      rerun.growth = stage.growth;
      rerun.result = resultOf(compile, levels, stage);
      return rerun;
    }
  fail("{} does not run {} on the function", printable(tool), printable(name));
}

} // namespace passtrace
