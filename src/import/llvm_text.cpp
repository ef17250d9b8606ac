#include "import/llvm_text.h"

#include "ir/lines.h"
#include "support/text.h"

namespace passtrace::importers {
namespace {

constexpr std::string_view machineEnd = "# End machine code for function ";

bool startsWithAny(std::string_view line, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts,
                             [&](std::string_view start) { return line.starts_with(start); });
}

/// A diagnostic's `   12 | int x;` and `      |     ^` are indented too.
bool isIndentedCode(std::string_view line) {
  const size_t first = line.find_first_not_of(' ');
  return first >= 2 && first != notFound && !isDigit(line[first]) && line[first] != '|' &&
         line[first] != '^';
}

bool belongsInModule(std::string_view line) {
  if (line[0] == '!' || line[0] == '@' || line[0] == '%' || line[0] == '$' || line[0] == '^')
    return contains(line, " = ");
  return startsWithAny(line, {"declare ", "attributes #", "source_filename = ", "target triple = ",
                              "target datalayout = ", "module asm", "uselistorder"});
}

/// The highest N of all `!N` or of all `#N`, plus 1.
uint64_t referenceLimit(std::string_view text, char sigil) {
  uint64_t limit = 0;
  for (ir::Lexer lexer(text, Level::Llvm); lexer.skipPlain(), !lexer.atEnd();)
    if (const ir::Token token = lexer.next(); token.text[0] == sigil)
      if (const std::optional<uint64_t> number = parseUnsigned(token.text.substr(1)))
        limit = std::max(limit, *number + 1);
  return limit;
}

std::string firstSymbolOf(std::string_view line) {
  for (ir::Lexer lexer(line, Level::Llvm); lexer.skipPlain(), !lexer.atEnd();)
    if (const ir::Token token = lexer.next(); token.kind == ir::TokenKind::Symbol)
      return nameOf(token);
  return {};
}

std::string_view kindOfGlobal(std::string_view line) {
  for (ir::Lexer lexer(line, Level::Llvm); !lexer.atEnd();) {
    const std::string_view word = lexer.next().text;
    if (word == "global" || word == "constant")
      break;
    if (word == "alias" || word == "ifunc")
      return word == "alias" ? "alias" : "ifunc";
  }
  return "global";
}

} // namespace

void LlvmText::clear() {
  text_.clear();
  members_.clear();
  contentEnd_ = commentStart_ = 0;
  shape_ = Empty;
  inFunction_ = closed_ = false;
}

bool LlvmText::add(std::string_view line) {
  bool ends = false;
  if (inFunction_) {
    line = shape_ == Machine ? ir::withoutSlotIndex(line) : line;
    ends = shape_ == Machine ? line.starts_with(machineEnd) : line == "}";
    if (!ends && !(shape_ == Machine ? belongsInMachineCode(line) : belongsInBlocks(line)))
      return false;
  } else if (closed_ || !belongsOutside(line)) {
    return false;
  }
  (text_ += line) += '\n';
  if (!line.empty())
    contentEnd_ = text_.size();
  if (!line.starts_with(';'))
    commentStart_ = text_.size();
  if (ends) {
    members_.back().end = text_.size();
    inFunction_ = false;
    closed_ = shape_ == Machine;
  }
  return true;
}

bool LlvmText::belongsOutside(std::string_view line) {
  if (shape_ == Loop)
    return belongsInBlocks(line);
  if (line.empty())
    return shape_ != Empty;
  if (takePrefix(line, "; ModuleID = '")) {
    // A second module is the compiler's own output.
    closed_ = shape_ != Empty;
    if (!closed_) {
      shape_ = Module;
      moduleName_ = line.substr(0, line.rfind('\''));
    }
    return !closed_;
  }
  if (line.starts_with("define ") && line.ends_with('{')) {
    beginFunction(firstSymbolOf(line), shape_ == Module ? Module : Functions);
    return true;
  }
  if (shape_ == Empty && takePrefix(line, machineStart)) {
    beginFunction(std::string(line.substr(0, line.rfind(':'))), Machine);
    return true;
  }
  if (shape_ == Empty && (line == "; Preheader:" || contains(line, "; preds = "))) {
    shape_ = Loop;
    return true;
  }
  if (shape_ != Module || !belongsInModule(line))
    return line[0] == ';';
  if (line[0] == '@' || line.starts_with("declare "))
    members_.push_back({.kind = line[0] == '@' ? kindOfGlobal(line) : "function",
                        .name = firstSymbolOf(line),
                        .begin = commentStart_,
                        .end = text_.size() + line.size() + 1});
  return true;
}

void LlvmText::beginFunction(std::string name, Shape shape) {
  members_.push_back(
      {.kind = "function", .name = std::move(name), .hasBody = true, .begin = commentStart_});
  shape_ = shape;
  inFunction_ = true;
}

bool LlvmText::lacksDefinitions() const {
  const auto lacks = [&](char sigil, const std::string& before) {
    const uint64_t limit = referenceLimit(text_, sigil);
    return limit != 0 && text_.rfind(before + std::to_string(limit - 1) + " = ") == notFound;
  };
  return shape_ == Module && (lacks('!', "\n!") || lacks('#', "\nattributes #"));
}

bool belongsInBlocks(std::string_view line) {
  return line.empty() || isIndentedCode(line) || line[0] == ';' ||
         !ir::labelOf(line, Level::Llvm).empty();
}

bool belongsInMachineCode(std::string_view line) {
  line = ir::withoutSlotIndex(line);
  return line.empty() || isIndentedCode(line) || line[0] == ';' ||
         startsWithAny(line, {"bb.", "Function Live Ins", "Frame Objects:", "Constant Pool:",
                              "Jump Tables:", "%jump-table.", "save/restore points:", "save points",
                              "restore points", "%bb.", machineEnd});
}

std::string_view withoutNote(std::string_view function) {
  if (function.starts_with("; Not exact: "))
    takeUntil(function, '\n');
  return function;
}

} // namespace passtrace::importers
