#include "analysis/queries/step_ir.h"
#include "replay/repro/recipes.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>

namespace passtrace {
namespace {

bool isPositionIndependent(const ChosenStep& chosen, Moment moment) {
  const IrText text =
      IrPrinter(chosen.store)
          .print(outermostWithIr(chosen.process, chosen.step.unit, moment), moment,
                 IrPrinter::Definitions::WhereMarked, IrPrinter::Embedded::AsOneLine);
  return std::ranges::any_of(
      text, [](const IrLine& line) { return contains(line.text, "!\"PIC Level\""); });
}

} // namespace

Recipe beginLlcRecipe(const ChosenStep& chosen, const RecipeOptions& options, Moment start) {
  Recipe recipe = beginRecipe(chosen, options, Tool::Llc, "llc");
  recipe.command.push_back(chosen.command.optimisationLevel());
  const bool namesModel = std::ranges::any_of(
      recipe.command, [](const std::string& word) { return contains(word, "-relocation-model"); });
  if (chosen.command.tool() != Tool::Llc && !namesModel && isPositionIndependent(chosen, start))
    recipe.command.emplace_back("-relocation-model=pic");
  return recipe;
}

Plan planForLlc(const ChosenStep& chosen, const RecipeOptions& options, StepIndex firstOfBackEnd) {
  const Process& process = chosen.process;
  const std::string name = options.pipeline.value_or(chosen.pass.pipelineName);
  if (name.empty())
    fail("llc has no name for '{}', so it cannot run it alone", printable(chosen.pass.name));
  const Moment start = process.steps[firstOfBackEnd].before;
  const Recipe base = beginLlcRecipe(chosen, options, start);
  const Words ending{"-stop-after=" + instanceOf(process, chosen.index, firstOfBackEnd, name),
                     "-o=-"};

  const auto readsMir = [&](const Step& step) {
    return process.pass(step.pass).level == Level::Mir &&
           chosen.store.keptAt(step.unit, step.before);
  };
  const auto from = [&](Recipe recipe, const std::string& firstPass) {
    const std::string instance = instanceOf(process, recipe.firstStep, firstOfBackEnd, firstPass);
    if (readsMir(process.steps[recipe.firstStep])) {
      recipe.moment = start;
      recipe.module = "module.ll";
      recipe.preparation =
          base.command + Words{"-stop-before=" + instance, "-o", "input.mir", recipe.module};
    }
    // Unlike -run-pass, these make the pass as the target's pipeline does, with its options.
    recipe.command = recipe.command + Words{"-start-before=" + instance} + ending;
    return recipe;
  };

  Plan plan{.alone = {from(base, name)}};
  // Analyses are no place to start, and they change nothing.
  for (StepIndex i = chosen.index; i-- > firstOfBackEnd;)
    if (const Step& step = process.steps[i]; step.unit == chosen.step.unit && step.changedItself &&
                                             !process.pass(step.pass).pipelineName.empty())
      plan.functionParts.push_back(
          from(startingAt(chosen, base, i), process.pass(step.pass).pipelineName));
  Recipe& whole = plan.functionParts.emplace_back(startingAt(chosen, base, firstOfBackEnd));
  whole.command = whole.command + ending;
  whole.remark = "It runs all of code generation up to that pass.";
  return plan;
}

} // namespace passtrace
