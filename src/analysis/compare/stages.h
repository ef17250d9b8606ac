#pragma once

// A function's way through a pipeline, by its size, and two such ways side by side.

#include "analysis/compare/compile.h"
#include "analysis/compare/function_rows.h"

namespace passtrace {

/// The name of the stage at which MLIR becomes LLVM IR, which is no pass.
constexpr std::string_view translationStage = "(translation)";

/// One run of a pass that could change the function. A pipeline of loop passes is one stage, as
/// two compiles need not have the same loops.
struct Stage {
  /// `noStep` for the input, and for a change that no step made.
  StepIndex step = noStep;
  /// What it is called in another compile too, and what people are told.
  std::string_view name;
  std::string label;
  Level level{};
  Moment before{};
  Moment after{};
  /// See `readsOtherUnits`.
  bool isInterprocedural = false;
  int64_t growth = 0;
  /// Afterwards.
  int64_t size = 0;
  std::optional<uint64_t> time;
};

std::vector<Stage> stagesOf(const Compile& compile, const Compile::Levels& levels);

/// A stage of each side, or of one side and null.
using StagePair = Both<const Stage*>;

struct PairedPipelines {
  PairedPipelines(Both<Compile*> compiles, const Both<Compile::Levels>& levels);
  PairedPipelines(const PairedPipelines&) = delete;

  int64_t growthAt(size_t row, size_t side) const {
    return rows[row][side] != nullptr ? rows[row][side]->growth : 0;
  }
  /// By how much B's size moves away from A's.
  int64_t gapAt(size_t row) const { return growthAt(row, 1) - growthAt(row, 0); }
  const Stage& anyAt(size_t row) const { return *rows[row][rows[row][1] != nullptr ? 1 : 0]; }
  std::string labelAt(size_t row) const;
  Both<std::optional<StepId>> stepsAt(size_t row) const;
  /// The point in one side's history just before a row.
  Moment momentBefore(size_t row, size_t side) const;
  /// The function as it was then. It may be none.
  UnitId unitBefore(size_t row, size_t side) const;

  Both<Compile*> compiles;
  Both<Compile::Levels> levels;
  Both<std::vector<Stage>> stages;
  std::vector<StagePair> rows;
};

/// The row whose cause is worth finding: the first at which much of the final gap opens, as later
/// passes mostly multiply that. For spills and vectorised loops, it is the pass that decides those.
/// Empty if the sizes never part, or the order is time.
std::optional<size_t> rowToExplain(const PairedPipelines& pipelines, Measure order);

/// The places where a size changes, or where the two part most: in time if that is the `order`,
/// and otherwise in size.
std::vector<CurvePoint> curveOf(const PairedPipelines& pipelines, Measure order);

} // namespace passtrace
