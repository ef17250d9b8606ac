#pragma once

// The lexer of each language, and the rules that they share. Each gives the token at `start`, and
// keeps no state: it looks at the text around.

#include "ir/characters.h"
#include "ir/lexer.h"

namespace passtrace::ir {

Token lexLlvm(std::string_view text, size_t start);
Token lexMir(std::string_view text, size_t start);
Token lexMlir(std::string_view text, size_t start);
Token lexHalide(std::string_view text, size_t start);
Token lexHlo(std::string_view text, size_t start);
Token lexAsm(std::string_view text, size_t start);

/// The same as `lexLlvm`, but for labels.
Token lexLlvmOperand(std::string_view text, size_t start);
/// Blanks, newlines, strings, numbers, punctuation, and words made of `word`.
Token lexCommon(std::string_view text, size_t start, const CharacterSet& word);

size_t endOfString(std::string_view text, size_t quote);
size_t endOfLine(std::string_view text, size_t start);

/// Of a name that may be quoted.
inline size_t endOfName(std::string_view text, size_t start) {
  return start < text.size() && text[start] == '"' ? endOfString(text, start)
                                                   : nameCharacters.skip(text, start);
}

inline bool startsLine(std::string_view text, size_t index) {
  return index == 0 || text[index - 1] == '\n';
}

inline Token tokenOf(TokenKind kind, std::string_view text, size_t start, size_t end) {
  return {kind, {text.data() + start, end - start}};
}

} // namespace passtrace::ir
