#include "view/debug_info.h"

#include "support/text.h"

#include <algorithm>
#include <array>

namespace passtrace::view {
namespace {

constexpr size_t none = std::string_view::npos;

/// The index just past the string that starts at `start`.
size_t endOfString(std::string_view line, size_t start) {
  size_t end = start + 1;
  while (end < line.size() && line[end] != '"')
    end += line[end] == '\\' ? 2 : 1;
  return std::min(end + 1, line.size());
}

/// The length of the `(...)` that starts `text`, or 0 if it does not close.
size_t bracketedLength(std::string_view text) {
  size_t depth = 0;
  for (size_t i = 0; i < text.size(); i = text[i] == '"' ? endOfString(text, i) : i + 1) {
    depth += text[i] == '(' ? 1 : 0;
    if (text[i] == ')' && --depth == 0)
      return i + 1;
  }
  return 0;
}

/// The length of the debug information that starts `text`, which starts with a space, or 0.
size_t debugInfoLength(std::string_view text, Level level) {
  if (level == Level::Mlir) {
    const size_t location = text.starts_with(" loc(") ? bracketedLength(text.substr(4)) : 0;
    return location != 0 ? 4 + location : 0;
  }
  static constexpr std::array<std::string_view, 4> numbered{
      " !dbg !", " !DIAssignID !", " debug-location !", " debug-instr-number "};
  for (const std::string_view prefix : numbered)
    if (text.starts_with(prefix))
      return std::min(text.find_first_not_of("0123456789", prefix.size()), text.size());
  return 0;
}

} // namespace

bool isDebugRecord(const IrLine& line) {
  static constexpr std::array<std::string_view, 9> starts{
      "#dbg_",      "call void @llvm.dbg.", "tail call void @llvm.dbg.",
      "DBG_VALUE ", "DBG_VALUE_LIST ",      "DBG_INSTR_REF ",
      "DBG_PHI ",   "DBG_LABEL ",           "llvm.intr.dbg."};
  const std::string_view text = trim(line.text);
  return line.role == LineRole::DebugRecord ||
         (text.starts_with("#loc") && contains(text, " = loc(")) ||
         std::ranges::any_of(starts, [&](auto start) { return text.starts_with(start); });
}

bool removeDebugInfo(std::string& line, Level level) {
  if (level == Level::Mlir ? !contains(line, " loc(")
                           : !contains(line, " !") && !contains(line, " debug-"))
    return false;
  std::string kept;
  size_t taken = 0;
  for (size_t i = 0; i < line.size();) {
    const std::string_view rest = std::string_view(line).substr(i);
    size_t length = rest[0] == ' ' ? debugInfoLength(rest, level) : 0;
    // A machine instruction repeats its location in a comment.
    if (rest[0] == ';' && level == Level::Mir && line.rfind(" debug-location !", i) != none)
      length = rest.size();
    if (length == 0) {
      i = rest[0] == '"' ? endOfString(line, i) : i + 1;
      continue;
    }
    kept.append(line, taken, i - taken);
    if (kept.ends_with(','))
      kept.pop_back();
    taken = i += length;
  }
  if (taken == 0)
    return false;
  line = kept.append(line, taken);
  return true;
}

bool removeDebugInfo(IrText& text, Level level) {
  bool found = std::erase_if(text, isDebugRecord) != 0;
  for (IrLine& line : text)
    found |= removeDebugInfo(line.text, level);
  return found;
}

} // namespace passtrace::view
