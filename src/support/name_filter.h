#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace passtrace {

/// A LIST from the command line: comma-separated substrings or globs. An empty list selects all.
class NameFilter {
public:
  NameFilter() = default;
  explicit NameFilter(std::string_view list);

  bool selectsAll() const { return patterns_.empty(); }
  bool matches(std::string_view name) const;
  /// Matches a symbol as it is written or as it demangles.
  bool matchesSymbol(std::string_view symbol) const;
  const std::vector<std::string>& patterns() const { return patterns_; }

private:
  std::vector<std::string> patterns_;
};

} // namespace passtrace
