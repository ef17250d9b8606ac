#pragma once

#include "support/json.h"

#include <initializer_list>

namespace passtrace::view {

/// The most rows that the server sends of a list. For the others the page sends it a filter.
constexpr size_t listingLimit = 10'000;

/// What was typed in a search box. It matches as `matchesWords` does in the page.
class SearchWords {
public:
  explicit SearchWords(std::string_view query);

  /// Whether each word is in one of the texts, in any case.
  bool areIn(std::initializer_list<std::string_view> texts) const;

private:
  std::vector<std::string> words_;
};

/// Adds `rows` and `total` to an open object.
template <typename Rows, typename Matches>
void writeListing(Json& json, const Rows& rows, size_t limit, const Matches& matches) {
  size_t total = 0;
  json.key("rows").beginArray();
  for (const auto& row : rows)
    if (matches(row) && ++total <= limit)
      json.value(row);
  json.endArray().field("total", total);
}

} // namespace passtrace::view
