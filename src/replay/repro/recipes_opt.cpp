#include "analysis/queries/step_ir.h"
#include "replay/repro/pipeline_text.h"
#include "replay/repro/recipes.h"
#include "support/error.h"
#include "support/subprocess.h"
#include "support/text.h"

#include <algorithm>

namespace passtrace {
namespace {

/// A plugin's pass does not tell LLVM its pipeline name. `ns::FoldAddsPass` is likely `fold-adds`.
std::string guessPipelineName(std::string_view name) {
  name.remove_prefix(name.rfind(':') + 1);
  if (name.ends_with("Pass"))
    name.remove_suffix(4);
  std::string guess;
  for (const unsigned char letter : name) {
    if (std::isupper(letter) != 0 && !guess.empty())
      guess += '-';
    guess += static_cast<char>(std::tolower(letter));
  }
  return guess;
}

/// Pipeline text has the class of such a pass, which no tool takes.
std::string withGuessedNames(std::string pipeline, const Process& process) {
  for (const Pass& pass : process.passes) {
    if (!pass.pipelineName.empty() || pass.container || pass.name.empty())
      continue;
    const std::string guess = guessPipelineName(pass.name);
    for (size_t at = pipeline.find(pass.name); at != std::string::npos;
         at = pipeline.find(pass.name, at + 1))
      if ((at == 0 || contains(",(", pipeline.substr(at - 1, 1))) &&
          contains(",)", pipeline.substr(at + pass.name.size(), 1)))
        pipeline.replace(at, pass.name.size(), guess);
  }
  return pipeline;
}

std::string adaptorFor(const Unit& unit) {
  return unit.isPart             ? "loop"
         : !unit.members.empty() ? "cgscc"
         : unit.isFile           ? "module"
                                 : "function";
}

std::string inAdaptor(const std::string& adaptor, const std::string& passes) {
  const std::string text = adaptor == "module" ? passes : fmt::format("{}({})", adaptor, passes);
  return adaptor.starts_with("loop") ? fmt::format("function({})", text) : text;
}

class OptPlanner {
public:
  OptPlanner(const ChosenStep& chosen, const RecipeOptions& options)
      : chosen_(chosen), process_(chosen.process), options_(options),
        base_(beginRecipe(chosen, options, Tool::Opt, "opt")),
        pipeline_(options.pipeline ? "" : pipelineText()) {
    base_.command.emplace_back("-S");
  }

  Plan plan() const {
    Plan plan{.alone = alone()};
    for (StepIndex holder = chosen_.index; holder != noStep; holder = holderOf(holder)) {
      const std::string adaptor = adaptorFor(process_.unit(process_.steps[holder].unit));
      if (adaptor == "function" || adaptor == "module")
        addParts(holder, adaptor, adaptor == "function" ? plan.functionParts : plan.moduleParts);
    }
    const Tool tool = chosen_.command.tool();
    if (!options_.pipeline && tool == Tool::Clang)
      plan.stockPipelines = {stockPipeline("default")};
    else if (!options_.pipeline && tool == Tool::Other)
      plan.stockPipelines = {stockPipeline("lto"), stockPipeline("thinlto"),
                             stockPipeline("default")};
    return plan;
  }

private:
  /// As it was recorded, or else the stock one for that level.
  std::string pipelineText() const {
    if (const std::string_view text = process_.property(format::property::pipeline); !text.empty())
      return withGuessedNames(std::string(text), process_);
    const std::string stock =
        fmt::format("-passes=default<{0}>,lto<{0}>", chosen_.command.optimisationLevel().substr(1));
    return std::string(trim(run({.command = {base_.command[0], "-print-pipeline-passes",
                                             "-disable-output", stock, "/dev/null"},
                                 .captureOutput = true})
                                .output));
  }

  void addPasses(Recipe& recipe, const std::string& passes) const {
    // The text of this pass has no level, and stands for the one of -O2.
    if (contains(passes, "loop-unroll-full") && contains(pipeline_, "loop-unroll<O3>"))
      recipe.command.emplace_back("-unroll-threshold-default=300");
    addPipeline(recipe, "-passes=", passes);
  }

  Recipe stockPipeline(std::string_view name) const {
    const UnitId module = outermostWithIr(process_, chosen_.step.unit, chosen_.step.before);
    const auto earlier = std::span(process_.steps).first(chosen_.index);
    const auto first = std::ranges::find_if(
        earlier, [&](const Step& step) { return step.unit == module && step.irWatched; });
    Recipe recipe = startingAt(chosen_, base_, static_cast<StepIndex>(first - earlier.begin()));
    recipe.command.push_back(
        fmt::format("-passes={}<{}>", name, chosen_.command.optimisationLevel().substr(1)));
    recipe.overshoots = chosen_.step.status == StepStatus::Ok;
    return recipe;
  }

  /// Pipeline text lists the passes of these with no parentheses around them.
  bool isFlattened(const Step& step) const {
    const std::string& name = process_.pass(step.pass).name;
    return name.starts_with("PassManager<") || name == "ModuleInlinerWrapperPass";
  }

  StepIndex holderOf(StepIndex index) const {
    do
      index = process_.steps[index].parent;
    while (index != noStep && isFlattened(process_.steps[index]));
    return index;
  }

  struct Place {
    std::vector<PipelineEntry> entries;
    /// The steps that ran before it in the same list of passes, nearest first.
    std::vector<StepIndex> earlier;
  };

  Place placeOf(StepIndex index) const {
    const StepIndex holder = holderOf(index);
    std::vector<std::string> ran;
    Place place;
    for (StepIndex i = holder == noStep ? 0 : holder + 1; i < process_.steps.size(); ++i) {
      const Step& step = process_.steps[i];
      const Pass& pass = process_.pass(step.pass);
      if (step.unit != process_.steps[index].unit || pass.level == Level::Frontend ||
          isFlattened(step) || holderOf(i) != holder)
        continue;
      ran.push_back(pass.container              ? std::string(nestedPipeline)
                    : pass.pipelineName.empty() ? guessPipelineName(pass.name)
                                                : pass.pipelineName);
      if (i < index)
        place.earlier.push_back(i);
    }
    std::ranges::reverse(place.earlier);
    place.entries = findInPipeline(pipeline_, ran, place.earlier.size());
    return place;
  }

  std::vector<Recipe> alone() const {
    const Pass& pass = chosen_.pass;
    const bool isNamed = !pass.pipelineName.empty() || options_.pipeline;
    std::vector<PipelineEntry> entries = placeOf(chosen_.index).entries;
    if (entries.empty())
      entries.push_back(
          {options_.pipeline.value_or(isNamed ? pass.pipelineName : guessPipelineName(pass.name)),
           adaptorFor(process_.unit(chosen_.step.unit))});
    // Other options would be another pass, even if they gave the same result here.
    if (!process_.property(format::property::pipeline).empty())
      entries.resize(1);

    std::vector<Recipe> recipes;
    const auto add = [&](const std::string& pipeline) {
      addPasses(recipes.emplace_back(base_), pipeline);
    };
    for (const PipelineEntry& entry : entries) {
      add(inAdaptor(entry.adaptor, entry.text));
      if (isNamed)
        add(std::string(moduleAnalyses) + inAdaptor(entry.adaptor, entry.text));
    }
    if (!isNamed) {
      add("default<O0>");
      recipes.back().remark =
          "It reaches the pass through the extension point that its plugin uses.";
    }
    return recipes;
  }

  /// The runs of passes that end with `last`, which is the chosen step or holds it.
  void addParts(StepIndex last, const std::string& adaptor, std::vector<Recipe>& parts) const {
    const Place place = placeOf(last);
    const auto entry = std::ranges::find(place.entries, adaptor, &PipelineEntry::adaptor);
    if (entry == place.entries.end())
      return;
    std::string passes = entry->text;
    const auto add = [&](StepIndex first) {
      Recipe& recipe = parts.emplace_back(startingAt(chosen_, base_, first));
      addPasses(recipe, inAdaptor(adaptor, passes));
      recipe.overshoots = last != chosen_.index && chosen_.step.status == StepStatus::Ok;
    };
    if (last != chosen_.index)
      add(last);
    for (size_t i = 0; i < entry->earlier.size(); ++i) {
      passes.insert(0, entry->earlier[i] + ",");
      add(place.earlier[i]);
    }
  }

  const ChosenStep& chosen_;
  const Process& process_;
  const RecipeOptions& options_;
  Recipe base_;
  std::string pipeline_;
};

} // namespace

Plan planForOpt(const ChosenStep& chosen, const RecipeOptions& options) {
  return OptPlanner(chosen, options).plan();
}

} // namespace passtrace
