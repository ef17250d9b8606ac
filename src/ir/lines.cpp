#include "ir/lines.h"

#include "ir/characters.h"
#include "ir/lexer.h"

#include <algorithm>

namespace passtrace::ir {
namespace {

using namespace std::string_view_literals;

LineRole llvmRoleOf(std::string_view line) {
  if (!line.starts_with("  "))
    return labelOf(line, Level::Llvm).empty() ? LineRole::Other : LineRole::Label;
  if (line.starts_with("    #dbg_"))
    return LineRole::DebugRecord;
  // The cases of a switch, and the like, are indented further.
  return line.size() > 2 && line[2] != ' ' && line[2] != ']' ? LineRole::Instruction
                                                             : LineRole::Other;
}

LineRole machineRoleOf(std::string_view line) {
  line = withoutSlotIndex(line);
  if (!line.starts_with("  "))
    return line.starts_with("bb.") ? LineRole::Label : LineRole::Other;
  line.remove_prefix(2);
  if (line.starts_with("DBG_"))
    return LineRole::DebugRecord;
  constexpr std::array others{"successors:"sv, "liveins:"sv, "fi#"sv, "cp#"sv, "}"sv};
  return std::ranges::any_of(others, [&](auto start) { return line.starts_with(start); })
             ? LineRole::Other
             : LineRole::Instruction;
}

/// The line after the ` = ` that follows its results, if it has any.
std::string_view afterResults(std::string_view line) {
  constexpr std::array starts{"%"sv,          "$"sv,    "dead "sv,          "undef "sv,
                              "renamable "sv, "let "sv, "early-clobber "sv, "ROOT "sv};
  const size_t equals = line.find(" = ");
  const bool hasResults =
      equals != std::string_view::npos &&
      (nameCharacters.skip(line, 0) == equals ||
       std::ranges::any_of(starts, [&](auto start) { return line.starts_with(start); }));
  return hasResults ? line.substr(equals + 3) : line;
}

/// An HLO instruction has its shape first, which may be a tuple.
std::string_view afterHloShape(std::string_view text) {
  Lexer lexer(text, Level::Hlo);
  lexer.takeBracketed();
  return lexer.rest().substr(lexer.rest().find(' ') + 1);
}

} // namespace

std::string_view withoutSlotIndex(std::string_view line) {
  if (line.empty() || line[0] == ' ')
    return line;
  Lexer lexer(line, Level::Mir);
  return lexer.next().kind == TokenKind::SlotIndex ? lexer.rest() : line;
}

std::string_view withoutOffset(std::string_view line) {
  Lexer lexer(line, Level::Asm);
  return !lexer.atEnd() && lexer.next().kind == TokenKind::SlotIndex ? lexer.rest() : line;
}

std::string_view labelOf(std::string_view line, Level level) {
  if (level == Level::Mir)
    line = withoutSlotIndex(line);
  if (level == Level::Mlir)
    line.remove_prefix(blanks.skip(line, 0));
  if (line.empty() || line[0] == ' ' || (level == Level::Mir && line[0] == '%'))
    return {};
  Lexer lexer(line, level);
  const Token label = lexer.next();
  if (label.kind != TokenKind::Block)
    return {};
  if (level == Level::Mir || level == Level::Mlir)
    return label.text;
  // A diagnostic starts with a word and a colon too.
  const size_t next = blanks.skip(lexer.rest(), 1);
  return next == lexer.rest().size() || lexer.rest()[next] == ';' ? label.text : std::string_view();
}

LineRole roleOf(std::string_view line, Level level) {
  return level == Level::Llvm  ? llvmRoleOf(line)
         : level == Level::Mir ? machineRoleOf(line)
                               : LineRole::Other;
}

std::string_view opcodeOf(std::string_view line, Level level) {
  static constexpr CharacterSet opcodeCharacters = nameCharacters.with("\"");
  static constexpr std::array flags{
      "tail"sv,     "musttail"sv,    "notail"sv,        "nsw"sv,     "nuw"sv,        "exact"sv,
      "disjoint"sv, "nnan"sv,        "ninf"sv,          "nsz"sv,     "arcp"sv,       "contract"sv,
      "afn"sv,      "frame-setup"sv, "frame-destroy"sv, "reassoc"sv, "nofpexcept"sv, "samesign"sv};
  if (level == Level::Mir)
    line = withoutSlotIndex(line);
  if (level == Level::Asm)
    line = withoutOffset(line);
  line = afterResults(line.substr(blanks.skip(line, 0)));
  if (level == Level::Hlo)
    line = afterHloShape(line);
  while (!line.empty()) {
    const std::string_view word = line.substr(0, opcodeCharacters.skip(line, 1));
    if (std::ranges::find(flags, word) == flags.end())
      return word;
    line.remove_prefix(blanks.skip(line, word.size()));
  }
  return {};
}

} // namespace passtrace::ir
