#include "ir/lexer.h"

#include "ir/languages.h"
#include "support/byte_block.h"

#include <algorithm>
#include <charconv>

namespace passtrace::ir {
namespace {

/// No plain token but punctuation holds one of these. The brackets follow `loc` and `distinct`.
constexpr CharacterSet llvmMarks("\n!\"#%&;@^");
constexpr CharacterSet mlirMarks = llvmMarks.with("/([");

template <bool IsMlir> auto marksIn(ByteBlock block) {
  const auto common = ((block >= '!') & (block <= '&') & (block != '$')) | (block == '\n') |
                      (block == ';') | (block == '@') | (block == '^');
  if constexpr (IsMlir)
    return common | (block == '/') | (block == '(') | (block == '[');
  return common;
}

template <bool IsMlir> size_t findMark(std::string_view text, size_t index) {
  constexpr size_t size = sizeof(ByteBlock);
  if (text.size() < size) {
    while (index < text.size() && !(IsMlir ? mlirMarks : llvmMarks).has(text[index]))
      ++index;
    return index;
  }
  for (; index + size <= text.size(); index += size)
    if (const size_t found = firstTrue(marksIn<IsMlir>(blockAt(text.data() + index))); found < size)
      return index + found;
  // The last block overlaps bytes that are already read.
  constexpr ByteBlock places{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const size_t last = text.size() - size;
  return last + firstTrue(marksIn<IsMlir>(blockAt(text.data() + last)) &
                          (places >= static_cast<unsigned char>(index - last)));
}

size_t endOfPlainTokens(Lexer lexer) {
  while (!lexer.atEnd() && lexer.peek().isPlain())
    lexer.next();
  return lexer.before().size();
}

size_t endOfPlainMlir(std::string_view text, size_t start) {
  for (size_t mark = start;; ++mark) {
    mark = findMark<true>(text, mark);
    if (mark == text.size() || (text[mark] != '(' && text[mark] != '['))
      return mark;
    const std::string_view keyword = text[mark] == '(' ? "loc" : "distinct";
    const size_t word = mark - keyword.size();
    if (mark >= start + keyword.size() && text.substr(word).starts_with(keyword) &&
        !lexMlir(text, word).isPlain())
      return word;
  }
}

size_t endOfNumber(std::string_view text, size_t start) {
  size_t end = start + (text[start] == '-' ? 1 : 0);
  if (text.substr(end).starts_with("0x")) {
    // LLVM marks the kind of a float with a letter after `0x`.
    static constexpr CharacterSet floatKinds("KLMHR");
    const size_t first = end + (floatKinds.isAt(text, end + 2) ? 3 : 2);
    if (hexDigits.isAt(text, first))
      return hexDigits.skip(text, first);
  }
  end = digits.skip(text, end);
  if (end < text.size() && text[end] == '.' && digits.isAt(text, end + 1))
    end = digits.skip(text, end + 1);
  static constexpr CharacterSet exponents("eE");
  static constexpr CharacterSet signs("+-");
  if (exponents.isAt(text, end) && signs.isAt(text, end + 1) && digits.isAt(text, end + 2))
    end = digits.skip(text, end + 2);
  return end;
}

} // namespace

size_t endOfLine(std::string_view text, size_t start) {
  return std::min(text.find('\n', start), text.size());
}

size_t endOfString(std::string_view text, size_t quote) {
  for (size_t from = quote + 1;;) {
    const size_t end = std::min(text.find('"', from), text.size());
    if (const size_t newline = endOfLine(text.substr(0, end), from);
        newline < end || end == text.size())
      return newline;
    if ((end - text.find_last_not_of('\\', end - 1)) % 2 == 1)
      return end + 1;
    from = end + 1;
  }
}

Token lexCommon(std::string_view text, size_t start, const CharacterSet& word) {
  const char first = text[start];
  const auto upTo = [&](TokenKind kind, size_t end) { return tokenOf(kind, text, start, end); };
  if (blanks.has(first))
    return upTo(TokenKind::Blank, blanks.skip(text, start));
  if (first == '\n')
    return upTo(TokenKind::Newline, start + 1);
  if (first == '"')
    return upTo(TokenKind::String, endOfString(text, start));
  if (digits.has(first) ||
      (first == '-' && digits.isAt(text, start + 1) && !wordCharacters.isAt(text, start - 1)))
    return upTo(TokenKind::Number, endOfNumber(text, start));
  if (wordCharacters.has(first))
    return upTo(TokenKind::Word, word.skip(text, start));
  return upTo(TokenKind::Punctuation, start + 1);
}

Token Lexer::peek() const {
  switch (level_) {
  case Level::Mir: return lexMir(text_, next_);
  case Level::Mlir: return lexMlir(text_, next_);
  case Level::Halide: return lexHalide(text_, next_);
  case Level::Hlo: return lexHlo(text_, next_);
  case Level::Asm: return lexAsm(text_, next_);
  default: return lexLlvm(text_, next_);
  }
}

std::string_view Lexer::skipPlain() {
  const size_t start = next_;
  if (atEnd())
    return {};
  if (level_ == Level::Mlir)
    next_ = endOfPlainMlir(text_, start);
  else if (level_ == Level::Halide || level_ == Level::Hlo || level_ == Level::Asm)
    next_ = endOfPlainTokens(*this); // Their names have no sigil.
  else if (text_[start] == ' ' || !(startsLine(text_, start) || text_[start - 1] == '\t'))
    next_ = findMark<false>(text_, start); // Otherwise a label or a slot index may start here.
  return {text_.data() + start, next_ - start};
}

std::string_view Lexer::takeBracketed() {
  const size_t start = next_;
  const size_t kind = atEnd() ? std::string_view::npos : std::string_view("([{").find(text_[start]);
  if (kind == std::string_view::npos)
    return {};
  const char closing = ")]}"[kind];
  for (size_t depth = 0; !atEnd() && text_[next_] != '\n';) {
    const char byte = text_[next_];
    next_ = byte == '"' ? endOfString(text_, next_) : next_ + 1;
    depth += byte == text_[start] ? 1 : 0;
    if (byte == closing && --depth == 0)
      break;
  }
  return text_.substr(start, next_ - start);
}

bool isNumbered(const Token& token) {
  return token.text.size() > 1 && digits.skip(token.text, 1) == token.text.size();
}

std::string_view contentOf(std::string_view quoted) {
  quoted.remove_prefix(quoted.starts_with('"') ? 1 : 0);
  quoted.remove_suffix(quoted.ends_with('"') ? 1 : 0);
  return quoted;
}

std::string unescape(std::string_view content) {
  std::string text;
  for (size_t i = 0; i < content.size(); ++i) {
    uint8_t byte = content[i];
    if (byte == '\\' && hexDigits.isAt(content, i + 1) && hexDigits.isAt(content, i + 2)) {
      std::from_chars(&content[i + 1], &content[i + 2] + 1, byte, 16);
      i += 2;
    } else if (byte == '\\' && i + 1 < content.size()) {
      byte = content[++i];
    }
    text += static_cast<char>(byte);
  }
  return text;
}

} // namespace passtrace::ir
