// Assembly as the model prints it: `      4c: jne 0x30 <+0x30>`. Offsets and addresses are slot
// indexes, which no comparison looks at.

#include "ir/languages.h"

namespace passtrace::ir {

Token lexAsm(std::string_view text, size_t start) {
  const auto upTo = [&](TokenKind kind, size_t end) { return tokenOf(kind, text, start, end); };
  const std::string_view rest = text.substr(start);
  if (startsLine(text, start)) {
    const size_t end = hexDigits.skip(text, blanks.skip(text, start));
    if (text.substr(end).starts_with(": "))
      return upTo(TokenKind::SlotIndex, end + 2);
    if (rest.starts_with(';'))
      return upTo(TokenKind::Comment, endOfLine(text, start));
  }
  if (rest.starts_with('<'))
    if (const size_t end = text.find_first_of(">\n", start);
        end != std::string_view::npos && text[end] == '>')
      // The assembler numbers private labels, and what has no symbol goes by its section and
      // offset.
      return upTo(rest[1] == '+'   ? TokenKind::Block
                  : rest[1] == '.' ? TokenKind::Value
                                   : TokenKind::Symbol,
                  end + 1);
  const Token token = lexCommon(text, start, identifierCharacters);
  const size_t end = start + token.text.size();
  // An immediate may come before the name of its relocation.
  const bool isAddress = token.text.starts_with("0x") && text.substr(end).starts_with(" <") &&
                         start != 0 && text[start - 1] != '#' && text[start - 1] != '$';
  return isAddress ? upTo(TokenKind::SlotIndex, end + 1) : token;
}

} // namespace passtrace::ir
