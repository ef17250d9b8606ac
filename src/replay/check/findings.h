#pragma once

#include "model/process.h"
#include "support/json.h"

namespace passtrace {

constexpr std::string_view validIrCheck = "valid-ir";
constexpr std::string_view debugInfoCheck = "debug-info";

/// One thing that a step broke.
struct Finding {
  std::string_view check;
  /// "invalid", "location" or "variable".
  std::string_view kind;
  /// Where no step is to blame, `pass` is "(input)" or "(unrecorded)".
  std::optional<StepId> step;
  std::string pass;
  std::string unit;
  std::string file;
  std::string text;
};

/// "Step 4, GVNPass on main (a.c)", and for invalid IR that it is.
std::string headingOf(const Finding& finding);

void writeFields(Json& json, const Finding& finding);
void writeJson(Json& json, const Finding& finding);

} // namespace passtrace
