#pragma once

#include "replay/rules/rule.h"
#include "view/jobs.h"

namespace passtrace::view {

/// What `view --rules` was given.
struct RulesFile {
  std::string path;
  std::vector<Rule> rules;
};

/// The part of the recording that a saved page holds. A unit is named by its symbol.
struct CheckScope {
  std::function<bool(size_t process)> hasProcess = [](size_t) { return true; };
  std::function<bool(const std::string& unit)> hasUnit = [](const std::string&) { return true; };
};

/// The checks that there are to run, and the command for each.
std::string checksAnswer(const Recording& recording, const std::optional<RulesFile>& rules);

/// Runs one of them. If `job.mayRun` is empty, it runs no compiler. `refusals` say why some
/// compiles still lack their IR.
std::string checkAnswer(const Recording& recording, std::string_view check,
                        const std::optional<RulesFile>& rules, const JobContext& job,
                        const CheckScope& scope = {},
                        const std::vector<std::string>& refusals = {});

} // namespace passtrace::view
