#include "ir/symbols.h"

namespace passtrace::ir {

std::vector<std::string_view> symbolsIn(std::string_view line) {
  constexpr std::string_view ends = " ()<>[]{},:=\"\n";
  std::vector<std::string_view> symbols;
  for (size_t at = line.find('@'); at != std::string_view::npos; at = line.find('@', at + 1)) {
    const bool isQuoted = line.substr(at + 1).starts_with('"');
    const std::string_view rest = line.substr(at + (isQuoted ? 2 : 1));
    symbols.push_back(rest.substr(0, isQuoted ? rest.find('"') : rest.find_first_of(ends)));
  }
  return symbols;
}

} // namespace passtrace::ir
