#pragma once

#include "gpu/report/dispatch.h"

/// What `gpu report`, its JSON and the viewer say of a dispatch and its rows.
namespace passtrace::gpu {

enum class Severity : uint8_t { Plain, Warning, Bad };

/// A few words to put beside a source line.
struct LineNote {
  std::string text;
  Severity severity{};
};

/// "transpose on gfx942".
std::string titleOf(const Dispatch& dispatch);
/// Sentences on its waves and its clock.
std::vector<std::string> summaryOf(const Dispatch& dispatch);

/// "LDS load", or a marker's name.
std::string titleOf(const Site& site);
LineNote noteOf(const Site& site, std::string_view clock);
/// What its worst LDS access costs, then whether padding helps. Empty if it has no conflict.
std::vector<std::string> explainWorstAccess(const Site& site);

/// "LDS race" or "Read of unwritten LDS".
std::string_view titleOf(const LdsRace& race);
std::string explainRace(const LdsRace& race);

/// "tile.h:4", and with a column "tile.h:4:12".
std::string placeOf(const SourceLine& line, uint32_t column = 0);
/// The same, or the site's id where it has no location.
std::string placeOf(const Site& site);

/// With one decimal, or "-".
std::string formatRatio(uint64_t part, uint64_t whole);

} // namespace passtrace::gpu
