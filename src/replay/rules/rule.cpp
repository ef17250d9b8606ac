#include "replay/rules/rule.h"

#include "analysis/blame/history.h"
#include "analysis/queries/selection.h"
#include "ir/locations.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/text.h"
#include "support/text_file.h"

#include <algorithm>
#include <array>
#include <fnmatch.h>

namespace passtrace {
namespace {

struct RuleSyntax {
  std::string_view name;
  RuleKind kind;
  std::string_view argument;
};

constexpr std::array<RuleSyntax, 8> ruleSyntaxes{
    {{"vectorised", RuleKind::Vectorised, "[FILE:LINE]"},
     {"min-vectorised", RuleKind::MinVectorised, "N"},
     {"inlined", RuleKind::Inlined, "CALLEE"},
     {"no-bounds-checks", RuleKind::NoBoundsChecks, ""},
     {"no-spills", RuleKind::MaxSpills, ""},
     {"max-spills", RuleKind::MaxSpills, "N"},
     {"max-bytes", RuleKind::MaxBytes, "N"},
     {"max-instructions", RuleKind::MaxInstructions, "N"}}};

const RuleSyntax& syntaxOf(std::string name) {
  if (name.ends_with("vectorized"))
    name[name.size() - 3] = 's';
  const auto syntax = std::ranges::find(ruleSyntaxes, name, &RuleSyntax::name);
  if (syntax != ruleSyntaxes.end())
    return *syntax;
  std::string names;
  for (const RuleSyntax& each : ruleSyntaxes)
    (names += names.empty() ? "" : ", ") += each.name;
  fail("there is no rule '{}'; the rules are {}", printable(name), names);
}

bool fitsSyntax(const std::string& argument, const RuleSyntax& syntax) {
  if (syntax.argument == "N")
    return parseUnsigned(argument).has_value();
  if (syntax.kind != RuleKind::Vectorised)
    return argument.empty() == syntax.argument.empty();
  const ir::SourceLocations places = ir::parseLocations(argument);
  return argument.empty() || (places.size() == 1 && !places[0].file.empty() && places[0].line != 0);
}

Rule parseRule(std::string text) {
  std::ranges::replace(text, '\t', ' ');
  const size_t endOfName = text.find(' ');
  const RuleSyntax& syntax = syntaxOf(text.substr(0, endOfName));
  constexpr std::string_view separator = " in ";
  const size_t in = text.find(separator);
  Rule rule{syntax.kind, syntax.name, text};
  if (in != std::string::npos) {
    rule.argument = trim(text.substr(endOfName, in - endOfName));
    rule.function = trim(text.substr(in + separator.size()));
  }
  if (rule.function.empty() || !fitsSyntax(rule.argument, syntax))
    fail("write this rule as '{}{}{} in FUNCTION'", syntax.name, syntax.argument.empty() ? "" : " ",
         syntax.argument);
  rule.number = parseUnsigned(rule.argument).value_or(0);
  return rule;
}

} // namespace

std::vector<Rule> readRules(const std::filesystem::path& path) {
  std::vector<Rule> rules;
  std::string content = readText(path);
  // With CR alone between lines, a comment would hide the rules after it.
  if (!contains(content, "\n"))
    std::ranges::replace(content, '\r', '\n');
  for (size_t number = 0; std::string_view line : splitLines(content)) {
    ++number;
    // Names such as `{lambda()#1}` have a # too.
    line = trim(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
    if (line.empty() || line.starts_with('#'))
      continue;
    try {
      rules.push_back(parseRule(std::string(line)));
    } catch (const Error& problem) {
      fail("{}:{}: {}", printable(path.string()), number, problem.what());
    }
    rules.back().line = number;
  }
  if (rules.empty())
    fail("{} has no rules", printable(path.string()));
  return rules;
}

std::string_view sourceSymbol(std::string_view symbol) {
  return withoutLtoSuffix(symbol).substr(0, symbol.find(".__uniq."));
}

bool namesFunction(const std::string& wanted, std::string_view symbol) {
  symbol = sourceSymbol(symbol);
  if (namesSymbol(wanted, symbol))
    return true;
  const std::string name = demangleName(symbol);
  const auto fitsGlob = [&](const std::string& text) {
    return fnmatch(wanted.c_str(), text.c_str(), 0) == 0;
  };
  return (name.ends_with('>') &&
          (name.starts_with(wanted + "<") || name.starts_with(wanted + "::<"))) ||
         fitsGlob(name) || fitsGlob(std::string(symbol));
}

} // namespace passtrace
