#pragma once

#include "analysis/advice/advice.h"
#include "analysis/advice/compile_times.h"

#include <set>

namespace passtrace {

/// Chooses headers to precompile, for each set of compiles that could share them.
class PrecompiledHeaders {
public:
  void add(const Process& process, const FrontendTimes& frontend);
  std::vector<Advice> advise(uint64_t leastSaving) const;

  struct Header {
    /// Over all compiles: its parsing without that of other headers, and the templates it asks for.
    uint64_t time = 0;
    uint32_t compiles = 0;
    /// In how many of them a line of the project's own included it.
    uint32_t askedFor = 0;
    /// Some compile read it twice, so it has no guard and depends on where it is included.
    bool isRepeated = false;
    /// The earliest step at which it was read, which keeps the project's order of includes.
    size_t firstStep = SIZE_MAX;
    std::set<const Header*> includes;
  };
  struct Group {
    std::vector<FileName> files;
    /// By path.
    std::map<std::string, Header, std::less<>> headers;
  };

private:
  /// By the options that a precompiled header must have in common with its users.
  std::map<std::string, Group> groups_;
};

} // namespace passtrace
