#include "analysis/lineage/line_facts.h"

#include "format/checksum.h"
#include "ir/debug_info.h"
#include "ir/equality.h"
#include "ir/line_shape.h"
#include "ir/lines.h"
#include "support/text.h"

#include <algorithm>
#include <numeric>

namespace passtrace {
namespace {

/// What translation makes of an operation of MLIR's LLVM dialect.
std::string_view asLlvmOpcode(std::string_view name) {
  for (const std::string_view intrinsics :
       {"llvm.intr.", "llvm.call", "llvm.inline_asm", "rocdl.", "nvvm."})
    if (name.starts_with(intrinsics))
      return "call";
  return name == "llvm.cond_br"  ? "br"
         : name == "llvm.return" ? "ret"
                                 : name.substr(name.starts_with("llvm.") ? 5 : 0);
}

/// For the floating-point arithmetic of x86, AArch64 and RISC-V, which may have a load folded in.
std::string_view floatingSourceOf(std::string_view opcode) {
  opcode.remove_prefix(opcode.starts_with('V') ? 1 : 0);
  const bool isMarked = opcode.starts_with('F');
  opcode.remove_prefix(isMarked ? 1 : 0);
  const auto hasX86Type = [&](const char* type) { return opcode.substr(3).starts_with(type); };
  if (opcode.size() < 3 ||
      !(isMarked || std::ranges::any_of(std::array{"PS", "PD", "SS", "SD"}, hasX86Type)))
    return "";
  for (const auto& [start, source] :
       {std::pair{"ADD", "fadd"}, {"SUB", "fsub"}, {"MUL", "fmul"}, {"DIV", "fdiv"}})
    if (opcode.starts_with(start))
      return source;
  // A fused multiply-add replaces the addition.
  return isMarked && (opcode.starts_with("MADD") || opcode.starts_with("MLA")) ? "fadd" : "";
}

/// The opcode of LLVM IR that a machine instruction most often comes from, on any target.
std::string_view likelySourceOf(std::string_view text, std::string_view opcode) {
  if (const std::string_view source = floatingSourceOf(opcode); !source.empty())
    return source;
  using Clue = std::pair<const char*, const char*>;
  for (const auto& [part, source] :
       {Clue{"store (", "store"}, {"load (", "load"}, {"<regmask", "call"}})
    if (contains(text, part))
      return source;
  constexpr auto clues = std::to_array<Clue>(
      {{"ADD_F", "fadd"},     {"SUB_F", "fsub"}, {"MUL_F", "fmul"},  {"EXP", "call"},
       {"SQRT", "call"},      {"MFMA", "call"},  {"CMOV", "select"}, {"CSEL", "select"},
       {"CNDMASK", "select"}, {"CMP", "icmp"},   {"TEST", "icmp"},   {"JCC", "br"},
       {"JMP", "br"},         {"Bcc", "br"},     {"BRANCH", "br"},   {"MOVZX", "zext"},
       {"MOVSX", "sext"},     {"ASHR", "ashr"},  {"SAR", "ashr"},    {"SHR", "lshr"},
       {"SHL", "shl"},        {"MUL", "mul"},    {"XOR", "xor"},     {"EOR", "xor"},
       {"AND", "and"},        {"OR", "or"},      {"ADD", "add"},     {"PHI", "phi"}});
  const auto clue =
      std::ranges::find_if(clues, [&](const Clue& each) { return contains(opcode, each.first); });
  return clue != clues.end() ? clue->second : "";
}

bool hasVectorType(std::string_view text) {
  for (size_t at = 0; (at = text.find('<', at)) != std::string_view::npos; ++at)
    if (const size_t end = text.find(' ', at);
        text.substr(0, at).ends_with("vector") ||
        (end != std::string_view::npos && text.substr(end).starts_with(" x ")))
      return true;
  return false;
}

} // namespace

LineFacts factsOf(std::string_view text, Level level, const ir::SourceLocations& locations) {
  thread_local std::string buffer;
  thread_local ir::LineShape shape;
  const std::string_view bare = trim(ir::withoutAnnotations(trim(text), level, buffer));
  ir::readShape(bare, {.level = level, .metadataNumbers = true, .givenNames = true}, shape);
  const std::string_view opcode = ir::opcodeOf(bare, level);
  const auto defined = shape.names.begin() + shape.defined;
  LineFacts facts{.shape = shape.hash,
                  .opcode = format::hashBytes(level == Level::Mlir ? asLlvmOpcode(opcode) : opcode),
                  .uses = {defined, shape.names.end()},
                  .defines = {shape.names.begin(), defined},
                  .isVector = hasVectorType(bare),
                  .isPhi = opcode == "phi" || opcode == "PHI",
                  .isBranch = opcode == "br" || opcode == "switch",
                  .isJump = bare.starts_with("br label")};
  if (opcode == "icmp" || opcode == "fcmp") {
    const std::string_view rest = bare.substr(opcode.data() - bare.data() + opcode.size());
    facts.predicate = format::hashBytes(ir::opcodeOf(rest, level));
  }
  if (level == Level::Mir)
    facts.likelySource = format::hashBytes(likelySourceOf(text, opcode));
  else if (opcode == "call" && (contains(bare, "@llvm.fmuladd.") || contains(bare, "@llvm.fma.")))
    facts.likelySource = format::hashBytes("fadd");
  else
    facts.likelySource = facts.opcode;
  if (!locations.empty() && locations[0].line != 0)
    for (const ir::SourceLocation& location : locations) {
      // Levels spell a file's folder in different ways.
      const std::string_view name =
          std::string_view(location.file).substr(location.file.rfind('/') + 1);
      facts.locations.push_back(
          ir::mixHash(format::hashBytes(name), location.line << 20 | location.column));
    }
  return facts;
}

uint64_t LineFacts::inlinedLocation() const {
  return std::accumulate(locations.begin(), locations.end(), uint64_t{0}, ir::mixHash);
}

bool hasRoles(Level level) {
  return level == Level::Llvm || level == Level::Mir || level == Level::Asm;
}

bool isInstruction(const IrLine& line, Level level) {
  const std::string_view text = trim(line.text);
  const bool looksSo = hasRoles(level) ? line.role == LineRole::Instruction
                                       : !text.empty() && !contains("}^#!", text.substr(0, 1));
  return looksSo && !ir::isDebugLine(line.text, level);
}

std::string bareText(std::string_view text, Level level) {
  std::string buffer;
  std::string joined;
  if (level == Level::Mir)
    text = ir::withoutSlotIndex(text);
  for (const std::string_view piece : splitLines(ir::withoutDebugInfo(text, level, buffer)))
    joined.append(joined.empty() ? "" : " ").append(trim(piece));
  return joined;
}

} // namespace passtrace
