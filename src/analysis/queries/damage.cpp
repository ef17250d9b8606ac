#include "analysis/queries/damage.h"

#include "support/text.h"

#include <algorithm>
#include <array>

namespace passtrace {

std::optional<std::string> damageWarning(const std::vector<Caveat>& caveats) {
  constexpr std::array<std::string_view, 7> losses{
      "cut_file",        "damaged_file",      "damaged_chunks", "missing_chunks",
      "chunk_too_large", "malformed_records", "write_failed"};
  const auto loss = std::ranges::find_first_of(caveats, losses, {}, &Caveat::name);
  if (loss == caveats.end())
    return std::nullopt;
  return printable(loss->explanation) + "; `passtrace report` lists all that is missing";
}

std::optional<std::string> damageWarning(const Recording& recording, const Process& process) {
  const std::optional<std::string> ofWhole = damageWarning(recording.caveats());
  return ofWhole ? ofWhole : damageWarning(process.caveats);
}

} // namespace passtrace
