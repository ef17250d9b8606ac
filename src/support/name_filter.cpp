#include "support/name_filter.h"

#include "support/demangle.h"
#include "support/text.h"

#include <algorithm>
#include <fnmatch.h>

namespace passtrace {

NameFilter::NameFilter(std::string_view list) {
  for (std::string_view item : split(list, ','))
    if (item = trim(item); !item.empty())
      patterns_.emplace_back(item);
}

bool NameFilter::matches(std::string_view name) const {
  // `operator*` and `operator[]` look like globs, so every pattern is tried as a substring too.
  return selectsAll() || std::ranges::any_of(patterns_, [&](const std::string& pattern) {
           return contains(name, pattern) ||
                  (pattern.find_first_of("*?[") != std::string::npos &&
                   fnmatch(pattern.c_str(), std::string(name).c_str(), 0) == 0);
         });
}

bool NameFilter::matchesSymbol(std::string_view symbol) const {
  return matches(symbol) || matches(demangle(symbol));
}

} // namespace passtrace
