#include "analysis/compare/vector_loops.h"

#include "ir/blocks.h"
#include "support/text.h"

#include <algorithm>

namespace passtrace {
namespace {

/// `<4 x i32>` or `<vscale x 4 x i32>`.
bool hasVectorType(const IrLine& line) {
  const std::string_view text = line.text;
  for (size_t at = text.find('<'); at != std::string_view::npos; at = text.find('<', at + 1)) {
    const size_t end = text.find_first_not_of("0123456789", at + 1);
    if (text.substr(at + 1).starts_with("vscale x ") ||
        (end > at + 1 && end != std::string_view::npos && text.substr(end).starts_with(" x ")))
      return true;
  }
  return false;
}

struct VectorCode {
  int64_t lines = 0;
  int64_t loops = 0;
};

/// The vectoriser lays a loop's blocks out in a row, and the first phi of a main loop is an index
/// from 0. That of an epilogue or remainder starts where the loop before it stopped.
VectorCode findVectorCode(const IrText& text) {
  VectorCode found{.lines = std::ranges::count_if(text, hasVectorType)};
  const std::vector<ir::BasicBlock> blocks = ir::readBlocks(text, Level::Llvm);
  for (size_t latch = 0; latch < blocks.size(); ++latch)
    for (const uint32_t header : blocks[latch].successors) {
      if (header > latch || !contains(text[blocks[latch].end - 1].text, "!llvm.loop"))
        continue;
      const auto body = std::span(text).first(blocks[latch].end).subspan(blocks[header].first);
      const auto phi = std::ranges::find_if(
          body, [](const IrLine& line) { return contains(line.text, " = phi "); });
      const auto holdsLoop = [&](const ir::BasicBlock& block) {
        const auto index = static_cast<size_t>(&block - blocks.data());
        return std::ranges::any_of(block.successors,
                                   [&](uint32_t next) { return next > header && next <= index; });
      };
      if (phi != body.end() && contains(phi->text, " = phi i") && contains(phi->text, "[ 0, ") &&
          std::ranges::any_of(body, hasVectorType) &&
          std::ranges::none_of(std::span(blocks).first(latch).subspan(header), holdsLoop))
        ++found.loops;
    }
  return found;
}

} // namespace

uint64_t countVectorisedLoops(Compile& compile, const Succession& succession) {
  const Process& process = compile.process;
  const auto vectorCodeAt = [&](const UnitState& state) {
    return findVectorCode(
        IrPrinter(compile.store).print(state.unit, state.moment, IrPrinter::Definitions::Never));
  };
  const std::vector<UnitState> states = compile.statesOf(succession);
  uint64_t count = 0;
  for (size_t i = 1; i < states.size(); ++i) {
    if (states[i].author == noStep || states[i].unit == UnitId::None ||
        process.pass(process.steps[states[i].author].pass).name != "LoopVectorizePass")
      continue;
    const VectorCode before = vectorCodeAt(states[i - 1]);
    const VectorCode after = vectorCodeAt(states[i]);
    // A vector loop of one iteration is left as straight code.
    if (after.lines > before.lines)
      count += std::max<int64_t>(after.loops - before.loops, 1);
  }
  return count;
}

} // namespace passtrace
