#pragma once

// What `check` and the viewer's Checks run.

#include "replay/check/findings.h"
#include "replay/engine/consent.h"
#include "replay/rules/results.h"

namespace passtrace {

enum class CheckOutcome : uint8_t { Clean, Findings, Incomplete };

/// How one check went. It counts compiles, or rules.
struct CheckSummary {
  std::string_view check;
  size_t checked = 0;
  size_t unchecked = 0;
  size_t findings = 0;
  CheckOutcome outcome{};
  /// "valid after every pass".
  std::string text;
  /// What was not checked and why, and what was lost.
  std::vector<std::string> warnings;
};

struct StepChecks {
  bool validIr = false;
  bool debugInfo = false;
  /// If it is empty, no compiler is run, and what needs one is not checked.
  AskToRun ask;
  std::function<bool(size_t process)> wantsProcess = [](size_t) { return true; };

  /// These are told as the checks go, since a whole build takes long.
  std::function<void(std::string_view check, const std::string& text, size_t process)> onStart;
  std::function<void(const Finding&)> onFinding;
  std::function<void(const std::string&)> onWarning = [](const std::string&) {};
};

/// A summary for each check that is asked for. Debug information is read from the IR that the
/// recording has, so first replay the compiles that await that.
std::vector<CheckSummary> checkSteps(const Recording& recording, const StepChecks& checks);

CheckSummary summariseRules(const Recording& recording, std::span<const RuleResult> results);

void writeJson(Json& json, const CheckSummary& summary);

} // namespace passtrace
