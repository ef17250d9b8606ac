#include "analysis/compare/same_code.h"

#include "ir/symbols.h"
#include "model/assembly_store.h"

#include <algorithm>
#include <cstring>

namespace passtrace {
namespace {

UnitId assemblyUnit(const SymbolPair& symbol, size_t side) {
  return symbol.levels[side].at(Level::Asm)->front();
}

/// Whether the four bytes at `place` lead to one function on both sides, as in x86's `call`.
bool isDistanceToFunction(const SymbolPair& symbol, const Both<FunctionCode>& code, size_t place) {
  Both<std::string_view> targets;
  for (const size_t side : {0, 1}) {
    int32_t distance = 0;
    if (place + sizeof distance > code[side].bytes.size())
      return false;
    std::memcpy(&distance, code[side].bytes.data() + place, sizeof distance);
    targets[side] =
        symbol.compiles[side]->functionAt(code[side].start + place + sizeof distance + distance);
  }
  return !targets[0].empty() && targets[0] == targets[1];
}

/// A function's bytes change when a function that it calls has moved.
bool differOnlyInDistances(const SymbolPair& symbol, const Both<FunctionCode>& code) {
  constexpr size_t width = 4;
  for (size_t i = 0; i < code[0].bytes.size(); ++i) {
    if (code[0].bytes[i] == code[1].bytes[i])
      continue;
    size_t back = 0;
    while (back < width && (back > i || !isDistanceToFunction(symbol, code, i - back)))
      ++back;
    if (back == width)
      return false;
    i += width - 1 - back;
  }
  return true;
}

/// They stand for its relocations: globals, and `&memcpy` for a library call.
std::vector<std::string> symbolsOfLastMir(const SymbolPair& symbol, size_t side) {
  Compile& compile = *symbol.compiles[side];
  const UnitState last = compile.sizedStatesOf(symbol.levels[side]).back().first;
  std::vector<std::string> names;
  for (IrLine& line :
       IrPrinter(compile.store).print(last.unit, last.moment, IrPrinter::Definitions::Never)) {
    // What follows is the memory operand, or a comment.
    line.text.resize(std::min({line.text.find(" :: "), line.text.find(';'), line.text.size()}));
    std::ranges::replace(line.text, '&', '@');
    for (const std::string_view name : ir::symbolsIn(line.text))
      names.emplace_back(name);
  }
  return names;
}

} // namespace

std::optional<bool> haveSameCode(const SymbolPair& symbol, bool haveSameMir) {
  Both<FunctionCode> code;
  for (const size_t side : {0, 1}) {
    const auto found =
        AssemblyStore::of(symbol.compiles[side]->store).codeOf(assemblyUnit(symbol, side));
    if (!found)
      return std::nullopt;
    code[side] = *found;
  }
  if (code[0].bytes.size() != code[1].bytes.size())
    return false;
  if (symbol.unit(0).name != symbol.unit(1).name)
    return std::nullopt;
  if (code[0].objectHash == code[1].objectHash)
    return true;
  if (!differOnlyInDistances(symbol, code)) {
    const bool isX86 =
        symbol.compiles[0]->process.property(format::property::target).starts_with("x86_64");
    return isX86 ? std::optional(false) : std::nullopt;
  }
  const auto hasLastMir = [&](size_t side) {
    const auto states = symbol.compiles[side]->sizedStatesOf(symbol.levels[side]);
    return symbol.compiles[side]->keepsEveryVersion && !states.empty() &&
           states.back().second == Level::Mir;
  };
  if (hasLastMir(0) && hasLastMir(1) &&
      (haveSameMir || symbolsOfLastMir(symbol, 0) == symbolsOfLastMir(symbol, 1)))
    return true;
  return std::nullopt;
}

bool canDisassemble(const SymbolPair& symbol) {
  return std::ranges::all_of(std::array{0, 1}, [&](size_t side) {
    return AssemblyStore::of(symbol.compiles[side]->store)
        .assemblyOf(assemblyUnit(symbol, side))
        .problem.empty();
  });
}

} // namespace passtrace
