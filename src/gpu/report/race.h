#pragma once

#include "format/gpu_race_record.h"
#include "gpu/markers/table.h"
#include "support/json.h"

namespace passtrace::gpu {

/// "read_write", "write_write", "unwritten".
std::string_view nameOf(RaceKind kind);

struct RacingAccess {
  Operation operation{};
  uint32_t wave = 0;
  /// The access, then the calls through which it was inlined. Empty without debug info.
  std::vector<SourceLine> location;
  uint32_t column = 0;
  /// The text of its line, trimmed. Empty if the file was not found.
  std::string source;
};

struct LdsRace {
  RaceKind kind{};
  std::string variable;
  uint32_t offset = 0;
  std::vector<uint32_t> workgroup;
  /// Two, or one for `Unwritten`.
  std::vector<RacingAccess> accesses;
};

/// Without the text of its lines. Throws Malformed.
LdsRace raceFrom(const RaceRecord& record);

void writeFields(Json& json, const LdsRace& race);
void writeJson(Json& json, const RacingAccess& access);

} // namespace passtrace::gpu
