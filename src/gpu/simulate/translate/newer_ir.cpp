#include "gpu/simulate/translate/newer_ir.h"

#include "support/text.h"

#include <fmt/core.h>
#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Error.h>

namespace passtrace::gpu {
namespace {

using llvm::APFloat;
using llvm::StringRef;

constexpr StringRef fastMathFlags[] = {"fast", "nnan", "ninf",    "nsz",
                                       "arcp", "afn",  "reassoc", "contract"};

bool isWordCharacter(char character) {
  return llvm::isAlnum(character) || StringRef("_.$-+%@!#").contains(character);
}

/// A comment, a string, a word, or else one character.
StringRef firstToken(StringRef text) {
  if (text[0] == ';')
    return text;
  if (text[0] == '"')
    return text.take_front(std::min(text.find('"', 1), text.size()) + 1);
  const StringRef word = text.take_while(isWordCharacter);
  if (word == "+nan" || word == "-nan" || word == "+snan" || word == "-snan")
    return text.take_front(std::min(text.find(')'), text.size()) + 1);
  return word.empty() ? text.take_front() : word;
}

const llvm::fltSemantics* floatTypeNamed(StringRef word) {
  return word == "half"     ? &APFloat::IEEEhalf()
         : word == "bfloat" ? &APFloat::BFloat()
         : word == "float"  ? &APFloat::IEEEsingle()
         : word == "double" ? &APFloat::IEEEdouble()
                            : nullptr;
}

/// A decimal literal is now rounded to its type, where it had to be exact as a double.
std::optional<APFloat> parseFloatLiteral(StringRef word, const llvm::fltSemantics& type) {
  if (uint64_t bits = 0; word.consume_front("f0x")) {
    if (word.getAsInteger(16, bits) || !llvm::isUIntN(APFloat::getSizeInBits(type), bits))
      return std::nullopt;
    return APFloat(type, llvm::APInt(APFloat::getSizeInBits(type), bits));
  }
  const bool hasSign = word[0] == '+' || word[0] == '-';
  const StringRef size = word.drop_front(hasSign ? 1 : 0);
  if (hasSign && size == "qnan")
    return APFloat::getQNaN(type, word[0] == '-');
  const bool isSpecial = hasSign && (size == "inf" || size.contains("nan("));
  if (!isSpecial && (size.empty() || !llvm::isDigit(size[0]) || !size.contains('.')))
    return std::nullopt;
  APFloat value(type);
  if (llvm::errorToBool(value.convertFromString(size, APFloat::rmNearestTiesToEven).takeError()))
    return std::nullopt;
  return word[0] == '-' ? -value : value;
}

std::string hexadecimalLiteral(const APFloat& value) {
  const uint64_t bits = value.bitcastToAPInt().getZExtValue();
  if (&value.getSemantics() == &APFloat::IEEEhalf() || &value.getSemantics() == &APFloat::BFloat())
    return fmt::format("0x{}{:04X}", &value.getSemantics() == &APFloat::BFloat() ? 'R' : 'H', bits);
  // A float is written as the equal double, and widening would make a signalling NaN quiet.
  if (&value.getSemantics() == &APFloat::IEEEsingle() && value.isNaN())
    return fmt::format("0x{:016X}", bits >> 31 << 63 | 0x7ffULL << 52 | (bits & 0x7fffff) << 29);
  return fmt::format("0x{:016X}", std::bit_cast<uint64_t>(value.convertToDouble()));
}

/// The loads that have an asynchronous twin with the same operands.
std::optional<std::string> synchronousTwin(StringRef name) {
  if (!name.starts_with("@llvm.amdgcn.") ||
      !(name.ends_with(".load.async.lds") || name.starts_with("@llvm.amdgcn.load.async.to.lds")))
    return std::nullopt;
  const auto [before, after] = name.split(".async");
  return (before + after).str();
}

std::string rewriteLine(StringRef line) {
  std::string result;
  // A literal has the last floating-point type that its line names.
  const llvm::fltSemantics* type = nullptr;
  bool convertsInteger = false;
  for (StringRef rest = line; !rest.empty();) {
    const StringRef token = firstToken(rest);
    rest = rest.drop_front(token.size());
    convertsInteger |= token == "sitofp" || token == "uitofp";
    if (convertsInteger && llvm::is_contained(fastMathFlags, token))
      continue;
    if (const llvm::fltSemantics* named = floatTypeNamed(token))
      type = named;
    if (const auto value = type != nullptr ? parseFloatLiteral(token, *type) : std::nullopt) {
      result += hexadecimalLiteral(*value);
    } else if (const std::optional<std::string> twin = synchronousTwin(token)) {
      // The twin may be declared already, and an intrinsic needs no declaration.
      if (line.starts_with("declare"))
        return "";
      result += *twin;
    } else if (StringRef types = token;
               types.consume_front("@llvm.amdgcn.make.buffer.rsrc") && types.ends_with(".i32")) {
      result += fmt::format("@{}{}", narrowDescriptorPrefix, types.str());
    } else if (token[0] == 'b' && parseUnsigned(token.drop_front()) && !rest.starts_with(":")) {
      result += "i" + token.drop_front().str();
    } else {
      result += token;
    }
  }
  return result;
}

/// Removes a word with its parenthesised or `: ` argument, and for a field its comma.
std::string withoutWord(StringRef line, StringRef word, bool isField) {
  std::string result;
  while (!line.empty()) {
    const StringRef token = firstToken(line);
    line = line.drop_front(token.size());
    if (token != word || (isField && !line.starts_with(":"))) {
      result += token;
      continue;
    }
    for (int depth = 0; !line.empty(); line = line.drop_front(firstToken(line).size())) {
      if (depth == 0 && (isField ? line[0] == ',' || line[0] == ')' : line[0] != '('))
        break;
      depth += line[0] == '(' ? 1 : line[0] == ')' ? -1 : 0;
    }
    if (isField && !line.consume_front(",") && result.ends_with(", "))
      result.resize(result.size() - 2);
  }
  return result;
}

} // namespace

OlderIr rewriteNewerIr(std::string_view text) {
  OlderIr older;
  for (StringRef line : splitLines(text)) {
    if (line.consume_front("target triple = \"amdgpu")) {
      const auto [version, system] = line.split('-');
      const auto [major, minor] = version.split('.');
      older.target = minor.empty() ? "" : ("gfx" + major + minor).str();
      older.text += "target triple = \"amdgcn-" + system.str();
    } else {
      older.text += rewriteLine(line);
    }
    older.text += '\n';
  }
  return older;
}

bool removeUnknownWord(std::string& text, int line, int column, std::string_view complaint) {
  const std::vector<std::string_view> lines = splitLines(text);
  if (line < 1 || std::cmp_greater(line, lines.size()) || column < 0)
    return false;
  const StringRef start = complaint.starts_with("invalid field") ? "!" : "attributes #";
  const StringRef word = StringRef(lines[line - 1]).substr(column).take_while(isWordCharacter);
  if (!lines[line - 1].starts_with(start) || word.empty() || !llvm::isAlpha(word[0]))
    return false;
  std::string result;
  for (const StringRef each : lines)
    result += (each.starts_with(start) ? withoutWord(each, word, start == "!") : each.str()) + '\n';
  const bool isShorter = result.size() < text.size();
  text = std::move(result);
  return isShorter;
}

} // namespace passtrace::gpu
