#include "analysis/queries/command_line.h"

#include "support/text.h"

#include <fmt/core.h>

namespace passtrace {

std::string commandFor(std::string_view command, const Recording& recording,
                       const std::vector<std::string>& arguments) {
  const std::string& path = recording.path().native();
  // It must not read as an option.
  std::vector<std::string> words{path.starts_with('-') ? "./" + path : path};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return fmt::format("passtrace {} {}", command, shellJoin(words));
}

} // namespace passtrace
