#include "view/listing.h"

#include "support/text.h"

#include <algorithm>

namespace passtrace::view {
namespace {

char lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

} // namespace

SearchWords::SearchWords(std::string_view query) {
  for (const std::string_view word : split(query, ' '))
    if (!word.empty())
      words_.emplace_back(word);
}

bool SearchWords::areIn(std::initializer_list<std::string_view> texts) const {
  return std::ranges::all_of(words_, [&](std::string_view word) {
    return std::ranges::any_of(texts, [&](std::string_view text) {
      return !std::ranges::search(text, word, {}, lower, lower).empty();
    });
  });
}

} // namespace passtrace::view
