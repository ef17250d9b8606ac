#include "analysis/lineage/inlining.h"

#include "ir/lexer.h"
#include "support/text.h"

#include <set>

namespace passtrace {

bool isInliner(std::string_view pass) {
  return contains(pass, "Inliner") || pass == "inline" || pass == "always-inline";
}

const std::vector<std::string_view>& InlinedCalls::symbolsIn(FragmentId fragment, size_t depth) {
  constexpr size_t deepest = 4;
  const auto [entry, isNew] = symbols_.try_emplace(fragment);
  std::vector<std::string_view>& symbols = entry->second;
  if (!isNew || fragment == FragmentId::None)
    return symbols;
  for (format::Cursor in(tracks_.store().fragment(fragment).value_or("")); !in.atEnd();) {
    const format::FragmentPiece piece = format::readPiece(in);
    if (contains(piece.text, "@"))
      for (ir::Lexer lexer(piece.text, Level::Llvm); lexer.skipPlain(), !lexer.atEnd();)
        if (const ir::Token token = lexer.next(); token.kind == ir::TokenKind::Symbol) {
          const std::string_view name = token.text.substr(1);
          symbols.push_back(name.starts_with('"') ? ir::contentOf(name) : name);
        }
    if (const auto inner = static_cast<FragmentId>(piece.operand);
        piece.hasEscape && piece.escape == format::Escape::Include && depth < deepest &&
        inner != fragment)
      for (const std::string_view symbol : symbolsIn(inner, depth + 1))
        symbols.push_back(symbol);
  }
  return symbols;
}

const InlinedCalls::Counts& InlinedCalls::countSymbols(UnitId unit, Moment moment) {
  const auto [entry, isNew] = counts_.try_emplace(tracks_.process().changeAt(unit, moment));
  if (!isNew || !tracks_.store().keptAt(unit, moment))
    return entry->second;
  const auto count = [&, &counts = entry->second](FragmentId fragment) {
    for (const std::string_view symbol : symbolsIn(fragment))
      ++counts[symbol];
  };
  const format::UnitLines& lines = tracks_.store().linesAt(unit, moment);
  for (size_t i = 0; i < lines.size(); ++i) {
    if (lines.head(i).role == LineRole::DebugRecord || lines.head(i).role == LineRole::Label)
      continue;
    count(lines.head(i).pattern);
    for (const format::Argument argument : lines.arguments(i))
      if (argument.kind == format::Argument::Fragment)
        count(static_cast<FragmentId>(argument.value));
  }
  return entry->second;
}

std::vector<InlinedCalls::Callee> InlinedCalls::madeAt(Moment moment) {
  constexpr size_t mostCallees = 1024;
  constexpr int64_t smallFunction = 64;
  const Process& process = tracks_.process();
  const auto before = static_cast<Moment>(static_cast<uint32_t>(moment) - 1);
  const Change& change = process.changes[static_cast<size_t>(before)];
  const Unit& caller = process.unit(change.unit);
  // The same step may have deleted a callee.
  const Moment start = change.step != noStep ? process.steps[change.step].before : before;
  const Counts& after = countSymbols(change.unit, moment);
  const Counts& original = countSymbols(change.unit, before);

  // How often each would be named if nothing more had been inlined.
  Counts expected = original;
  std::vector<std::string_view> pending;
  for (const auto& [symbol, count] : original)
    pending.push_back(symbol);
  std::set<std::string_view> inlined;
  std::vector<Callee> callees;
  for (size_t next = 0; next < pending.size() && callees.size() < mostCallees; ++next) {
    const std::string_view symbol = pending[next];
    const auto left = after.find(symbol);
    const int64_t gone = expected[symbol] - (left != after.end() ? left->second : 0);
    if (gone <= 0 || !inlined.insert(symbol).second)
      continue;
    for (const UnitId unit : tracks_.unitsNamed(symbol, caller.level)) {
      if (process.unit(unit).parent != caller.parent || process.unit(unit).kind == "global" ||
          !tracks_.store().keptAt(unit, start))
        continue;
      // Inlining also prunes calls. Taking each for inlined would draw in most of the call graph.
      const bool isDirect = next < original.size();
      const Change* old = process.changeAt(change.unit, before);
      const int64_t growth = int64_t{change.size} - (old != nullptr ? old->size : 0);
      if (!isDirect &&
          process.changeAt(unit, start)->size > 2 * std::max<int64_t>(growth, 0) + smallFunction)
        continue;
      callees.push_back({unit, isDirect});
      for (const auto& [inner, count] : countSymbols(unit, start)) {
        expected[inner] += std::min<int64_t>(gone, INT32_MAX) * count;
        pending.push_back(inner);
      }
    }
  }
  return callees;
}

} // namespace passtrace
