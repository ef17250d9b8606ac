#include "replay/check/debug_info.h"

#include "analysis/blame/history.h"
#include "analysis/blame/source_locations.h"
#include "ir/debug_info.h"
#include "ir/lines.h"
#include "support/parallel.h"
#include "support/text.h"

#include <algorithm>
#include <set>
#include <unordered_set>

namespace passtrace {
namespace {

/// The value after `key` in a debug node or attribute, without its quotes. Or empty.
std::string_view valueOfField(std::string_view body, std::string_view key) {
  size_t at = 0;
  while ((at = body.find(key, at + 1)) != std::string_view::npos &&
         !contains(" (<", body.substr(at - 1, 1))) {
  }
  if (at == std::string_view::npos)
    return {};
  const std::string_view rest = body.substr(at + key.size());
  return rest.starts_with('"') ? rest.substr(1, rest.find('"', 1) - 1)
                               : rest.substr(0, rest.find_first_of(",)>"));
}

/// Tells one scope or variable from another where its number is not the same in each version.
std::string identityOfNode(std::string_view body) {
  std::string identity;
  for (const std::string_view key : {"name: ", "linkageName: ", "line: ", "column: ", "arg: "})
    identity.append(valueOfField(body, key)) += '\0';
  return identity;
}

bool isUndefined(std::string_view value) {
  return value.ends_with("!{}") ||
         std::ranges::any_of(
             std::array{" poison,", " poison)", " undef,", " undef)"},
             [text = std::string(value) + ','](const char* word) { return contains(text, word); });
}

struct Variable {
  std::string name;
  std::string line;
  std::string scope;

  auto operator<=>(const Variable&) const = default;
};

/// What matters of a stored line. It is worked out once, as most lines last many versions.
struct LineFacts {
  IrLine line;
  Moment moment{};
  bool isCode = false;
  bool hasLocation = false;
  /// The variable that it gives a value to.
  const Variable* variable = nullptr;
};

/// Follows one function through its versions.
class LossFinder {
public:
  LossFinder(IrStore& store, DefinitionTexts& texts, DebugInfoLosses& losses)
      : store_(store), texts_(texts), losses_(losses), printer_(store), sources_(printer_, texts) {}

  void follow(const Succession& succession) {
    const History history =
        traceHistory(store_, printer_, succession, store_.process().lastMoment(),
                     [&](UnitId unit, Moment moment, std::span<const uint32_t> lives) {
                       visit(unit, moment, lives);
                     });
    for (size_t i = 0; i < moments_.size(); ++i) {
      const Author& author = std::ranges::lower_bound(history.authors, moments_[i], {},
                                                      &std::pair<Moment, Author>::first)
                                 ->second;
      losses_.findings[i].step = author.step;
      losses_.findings[i].pass = author.pass;
    }
    for (const UnitId unit : succession)
      store_.forget(unit);
  }

private:
  void visit(UnitId unit, Moment moment, std::span<const uint32_t> lives) {
    losses_.sawIr = true;
    if (std::exchange(unit_, unit) != unit)
      bySerial_.clear();
    moment_ = moment;
    level_ = store_.process().unit(unit).level;
    const std::vector<const LineFacts*> lines = readLines();

    std::vector<const Variable*> variables;
    for (size_t i = 0; i < lines.size(); ++i) {
      if (lines[i] == nullptr)
        continue;
      byLife_.resize(std::max<size_t>(byLife_.size(), lives[i] + 1));
      const LineFacts* before = std::exchange(byLife_[lives[i]], lines[i]);
      if (before != nullptr && before->hasLocation && lines[i]->isCode && !lines[i]->hasLocation)
        noteLocation(*before, *lines[i]);
      if (lines[i]->variable != nullptr)
        variables.push_back(lines[i]->variable);
    }
    std::ranges::sort(variables);
    std::set<Variable> lost;
    for (const Variable* variable : described_)
      if (!std::ranges::binary_search(variables, variable))
        lost.insert(*variable);
    if (!lost.empty())
      noteVariables(lost, lines);
    described_ = std::move(variables);
  }

  /// Null for a line that prints nothing.
  std::vector<const LineFacts*> readLines() {
    const format::UnitLines& stored = store_.linesAt(unit_, moment_);
    std::vector<const LineFacts*> lines(stored.size());
    std::vector<uint32_t> unread;
    std::vector<uint32_t> serials;
    for (uint32_t i = 0; i < stored.size(); ++i) {
      bySerial_.resize(std::max<size_t>(bySerial_.size(), stored.serial(i) + 1));
      lines[i] = bySerial_[stored.serial(i)];
      if (lines[i] == nullptr && stored.head(i).pattern != FragmentId::None) {
        unread.push_back(i);
        serials.push_back(stored.serial(i));
      }
    }
    IrText text = unread.empty() ? IrText() : printer_.printSome(unit_, moment_, unread);
    for (size_t i = 0; i < unread.size(); ++i)
      lines[unread[i]] = bySerial_[serials[i]] = &facts_.emplace_back(examine(std::move(text[i])));
    return lines;
  }

  LineFacts examine(IrLine line) {
    LineFacts facts{std::move(line), moment_};
    const std::string_view text = facts.line.text;
    if (ir::isDebugLine(text, level_)) {
      facts.variable = level_ == Level::Llvm ? llvmVariableOf(text) : mlirVariableOf(text);
    } else if (level_ == Level::Llvm) {
      // A phi makes no code, and LLVM's own check passes over it too.
      facts.isCode =
          ir::roleOf(text, level_) == LineRole::Instruction && ir::opcodeOf(text, level_) != "phi";
      facts.hasLocation = facts.isCode && contains(text, ", !dbg ");
    } else if (const auto locations = sources_.locationsOf(facts.line, moment_)) {
      // An operation with regions has its location at their end. Before that come its arguments'.
      facts.isCode =
          contains(text, " loc(") && !trim(text).starts_with('^') && !text.ends_with('{');
      facts.hasLocation = facts.isCode && !locations->empty();
    }
    losses_.sawLocations |= facts.hasLocation;
    return facts;
  }

  std::string bodyOf(std::string_view reference) {
    if (reference.empty())
      return {};
    if (std::string body = printer_.definitionOf(reference, moment_); !body.empty())
      return body;
    const std::shared_ptr<const DefinitionText> text = texts_.definitionsFor(unit_, moment_);
    return std::string(text ? text->definitions.find(reference).value_or("") : "");
  }

  /// `#dbg_value(i32 %0, !12, !DIExpression(), !20)`, or the intrinsic with the same operands.
  const Variable* llvmVariableOf(std::string_view text) {
    const size_t expression = text.find("!DIExpression(");
    const size_t node =
        expression != std::string_view::npos ? text.rfind('!', expression - 1) : expression;
    if (node == std::string_view::npos)
      return nullptr;
    // An assignment with no value may still say where the variable lies in memory.
    const bool isInMemory = contains(text, "assign(") && !isUndefined(text.substr(expression));
    if (isUndefined(text.substr(0, text.rfind(',', node))) && !isInMemory)
      return nullptr;
    const std::string body = bodyOf(text.substr(node, text.find(',', node) - node));
    return intern({std::string(valueOfField(body, "name: ")),
                   std::string(valueOfField(body, "line: ")),
                   identityOfNode(bodyOf(valueOfField(body, "scope: ")))});
  }

  /// `llvm.intr.dbg.value #di_local_variable = %0 : i32`
  const Variable* mlirVariableOf(std::string_view text) {
    const size_t start = text.find("#di_local_variable");
    if (!contains(text, "llvm.intr.dbg.") || start == std::string_view::npos)
      return nullptr;
    const std::string body = bodyOf(text.substr(start, text.find_first_of(" ,}>", start) - start));
    return intern(
        {std::string(valueOfField(body, "name = ")), std::string(valueOfField(body, "line = "))});
  }

  /// One with no name is the compiler's own.
  const Variable* intern(Variable variable) {
    return variable.name.empty() ? nullptr : &*variables_.insert(std::move(variable)).first;
  }

  /// The scopes of the instructions, those around them, and those of the calls that they came from.
  std::unordered_set<std::string> scopesWithCode(std::span<const LineFacts* const> lines) {
    std::unordered_set<std::string> scopes;
    std::unordered_set<std::string> visited;
    std::vector<std::string> pending;
    for (const LineFacts* facts : lines)
      if (facts != nullptr && facts->hasLocation)
        pending.emplace_back(valueOfField(facts->line.text, "!dbg "));
    while (!pending.empty()) {
      const auto [reference, isNew] = visited.insert(std::move(pending.back()));
      pending.pop_back();
      if (!isNew)
        continue;
      const std::string body = bodyOf(*reference);
      if (!contains(body, "!DILocation("))
        scopes.insert(identityOfNode(body));
      if (!contains(body, "!DISubprogram("))
        for (const std::string_view key : {"scope: ", "inlinedAt: "})
          pending.emplace_back(valueOfField(body, key));
    }
    return scopes;
  }

  void noteVariables(const std::set<Variable>& lost, std::span<const LineFacts* const> lines) {
    const auto scopes = level_ == Level::Llvm ? std::optional(scopesWithCode(lines)) : std::nullopt;
    for (const Variable& variable : lost)
      if (!scopes || scopes->contains(variable.scope))
        note("variable", fmt::format("dropped the variable {}{}", variable.name,
                                     variable.line.empty() ? "" : ", of line " + variable.line));
  }

  void noteLocation(const LineFacts& before, const LineFacts& after) {
    const auto locations = sources_.locationsOf(before.line, before.moment);
    std::string buffer;
    const std::string_view code = trim(ir::withoutAnnotations(after.line.text, level_, buffer));
    note("location",
         fmt::format("dropped the location {}from: {}",
                     locations && !locations->empty() ? ir::describe(*locations) + " " : "",
                     code.starts_with('}') ? "an operation with regions" : code));
  }

  void note(std::string_view kind, std::string text) {
    const Process& process = store_.process();
    moments_.push_back(moment_);
    losses_.findings.push_back({.check = debugInfoCheck,
                                .kind = kind,
                                .unit = process.nameAt(unit_, moment_),
                                .file = std::string(process.fileOf(unit_)),
                                .text = std::move(text)});
  }

  IrStore& store_;
  DefinitionTexts& texts_;
  DebugInfoLosses& losses_;
  IrPrinter printer_;
  SourceReader sources_;

  UnitId unit_{};
  Moment moment_{};
  Level level_{};
  std::deque<LineFacts> facts_;
  std::vector<const LineFacts*> bySerial_;
  std::vector<const LineFacts*> byLife_;
  std::set<Variable> variables_;
  /// Those that had a value somewhere in the last version.
  std::vector<const Variable*> described_;
  /// For each finding.
  std::vector<Moment> moments_;
};

} // namespace

DebugInfoLosses findDebugInfoLosses(IrStore& store) {
  const Process& process = store.process();
  std::vector<Succession> successions = successionsOf(process);
  std::erase_if(successions, [&](const Succession& succession) {
    const Unit& unit = process.unit(succession[0]);
    return unit.level != Level::Mlir && (unit.level != Level::Llvm || unit.kind != "function");
  });
  DefinitionTexts texts(store);
  std::vector<DebugInfoLosses> parts(successions.size());
  parallelFor(successions.size(),
              [&](size_t i) { LossFinder(store, texts, parts[i]).follow(successions[i]); });

  DebugInfoLosses all;
  for (DebugInfoLosses& part : parts) {
    all.sawIr |= part.sawIr;
    all.sawLocations |= part.sawLocations;
    std::ranges::move(part.findings, std::back_inserter(all.findings));
  }
  std::ranges::stable_sort(all.findings, {}, &Finding::step);
  return all;
}

} // namespace passtrace
