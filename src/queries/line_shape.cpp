#include "queries/line_shape.h"

#include "format/checksum.h"

#include <string>

namespace passtrace {
namespace {

constexpr size_t usualNames = 3;

bool isDigit(char letter) {
  return letter >= '0' && letter <= '9';
}

bool isNameLetter(char letter) {
  return isDigit(letter) || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z') || letter == '_' ||
         letter == '$' || letter == '.';
}

size_t lengthWhile(std::string_view text, bool (*accepts)(char)) {
  size_t length = 0;
  while (length < text.size() && accepts(text[length]))
    ++length;
  return length;
}

/// The length of the made-up name, with its sigil, that starts `text`, or 0.
size_t madeUpNameLength(std::string_view text, ShapeOptions options) {
  const char sigil = text[0];
  if (sigil != '%' && sigil != '^' && sigil != '!' && sigil != '#')
    return 0;
  const std::string_view rest = text.substr(1);
  size_t length = lengthWhile(rest, isDigit);
  if (sigil == '!' || sigil == '#')
    length = options.metadataNumbers && !options.allLocalNames ? length : 0;
  else if (options.allLocalNames)
    length = lengthWhile(rest, isNameLetter);
  else if (rest.starts_with("bb.") && rest.size() > 3 && isDigit(rest[3]))
    length = 3 + lengthWhile(rest.substr(3), isDigit);
  return length == 0 ? 0 : length + 1;
}

/// The length of the number in `12:` or of `bb.12` in a MIR block's first line, or 0.
size_t labelLength(std::string_view line) {
  const size_t prefix = line.starts_with("bb.") ? 3 : 0;
  const size_t digits = lengthWhile(line.substr(prefix), isDigit);
  const bool isLabel = digits != 0 && (prefix != 0 || line.substr(digits).starts_with(':'));
  return isLabel ? prefix + digits : 0;
}

/// The length of the text before the next byte that may start a name, a string or padding, or end
/// a definition.
size_t plainLength(std::string_view text) {
  size_t length = 0;
  for (char previous = ' '; length < text.size(); previous = text[length++])
    if (const char letter = text[length]; (letter > ' ' && letter <= '%') || letter == '^' ||
                                          letter == '=' || (letter == ' ' && previous == ' '))
      break;
  return length;
}

size_t quotedLength(std::string_view text) {
  size_t end = 1;
  while (end < text.size() && text[end] != '"')
    end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

} // namespace

LineShape shapeOf(std::string_view line, ShapeOptions options) {
  LineShape shape;
  thread_local std::string buffer;
  std::string& rest = buffer;
  rest.clear();
  const size_t indent = lengthWhile(line, [](char letter) { return letter == ' '; });
  const char first = indent < line.size() ? line[indent] : ' ';
  bool defining = first == '%';
  if (const size_t length = labelLength(line)) {
    shape.names.push_back(format::hashBytes("%" + std::string(line.substr(0, length))));
    shape.defined = 1;
    line.remove_prefix(length);
  }
  rest.append(indent, ' ');
  for (line.remove_prefix(indent); !line.empty();) {
    size_t length = madeUpNameLength(line, options);
    if (length != 0) {
      shape.names.reserve(usualNames);
      shape.names.push_back(format::hashBytes(line.substr(0, length)));
      (rest += line[0]) += '\0';
    } else if (line[0] == '"') {
      length = quotedLength(line);
      rest += line.substr(0, length);
    } else if (length = plainLength(line); length != 0) {
      rest += line.substr(0, length);
    } else {
      length = 1;
      // Padding after a label depends on the width of its number.
      if (line[0] != ' ' || !rest.ends_with(' '))
        rest += line[0];
      if (defining && line[0] == '=') {
        shape.defined = shape.names.size();
        defining = false;
      }
    }
    line.remove_prefix(length);
  }
  if (first == '^')
    shape.defined = shape.names.size();
  shape.hash = format::hashBytes(rest);
  return shape;
}

} // namespace passtrace
