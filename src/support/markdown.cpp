#include "support/markdown.h"

#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace passtrace {
namespace {

/// More backticks than `text` has in a row, so that nothing in it is taken for Markdown.
std::string fenceFor(std::string_view text, size_t least) {
  std::string fence(least, '`');
  while (contains(text, fence))
    fence += '`';
  return fence;
}

/// A word or a number, with the punctuation of a sentence around it.
bool isPlainWord(std::string_view word) {
  word.remove_prefix(std::min(word.find_first_not_of("('+-"), word.size()));
  word = word.substr(0, word.find_last_not_of(")'.,:;%") + 1);
  const auto consistsOf = [&](int (*isKind)(int), std::string_view others) {
    return std::ranges::all_of(word, [&](char letter) {
      return isKind(static_cast<unsigned char>(letter)) != 0 || contains(others, {&letter, 1});
    });
  };
  return consistsOf(std::isalpha, "'-") || consistsOf(std::isdigit, ".,") ||
         consistsOf(std::isalnum, "");
}

/// `-`, `+`, `---` and `1.` start a list or a rule, or make a heading of the line above.
bool startsBlock(std::string_view word) {
  const size_t digits = word.find_first_not_of("0123456789");
  return word == "+" || word.find_first_not_of('-') == std::string_view::npos ||
         (digits == word.size() - 1 && digits != 0 && contains(".)", word.substr(digits)));
}

} // namespace

std::string codeSpan(std::string_view text) {
  return fmt::format("{0}{1}{2}{1}{0}", fenceFor(text, 1), contains(text, "`") ? " " : "",
                     printable(text));
}

std::string codeBlock(std::string_view language, std::string_view text) {
  return fmt::format("\n{0}{1}\n{2}{3}{0}\n", fenceFor(text, 3), language, validUtf8(text),
                     text.ends_with('\n') ? "" : "\n");
}

std::string markdownText(std::string_view text) {
  std::string result;
  std::string code;
  const auto append = [](std::string& line, std::string_view word) {
    (line += line.empty() ? "" : " ") += word;
  };
  const auto endCode = [&] {
    if (code.empty())
      return;
    const size_t end = std::max<size_t>(code.find_last_not_of(".,:;") + 1, 1);
    append(result, codeSpan(code.substr(0, end)) + code.substr(end));
    code.clear();
  };
  for (const std::string_view word : split(text, ' ')) {
    if (word.empty())
      continue;
    if (isPlainWord(word) && !(result.empty() && code.empty() && startsBlock(word))) {
      endCode();
      append(result, word);
    } else {
      append(code, word);
    }
  }
  endCode();
  return result;
}

} // namespace passtrace
