#include "gpu/report/race.h"

#include "format/bytes.h"

namespace passtrace::gpu {
namespace {

RacingAccess accessFrom(const RaceRecord::Party& party) {
  if (party.operation < Operation::Load || party.operation > Operation::Atomic)
    throw format::Malformed("a GPU race has an unknown operation");
  RacingAccess access{.operation = party.operation, .wave = party.wave, .column = party.column};
  for (size_t i = 0; i < std::min(party.files.size(), party.lines.size()); ++i)
    access.location.push_back({std::string(party.files[i]), party.lines[i]});
  return access;
}

} // namespace

std::string_view nameOf(RaceKind kind) {
  constexpr std::string_view names[] = {"read_write", "write_write", "unwritten"};
  return names[static_cast<size_t>(kind)];
}

LdsRace raceFrom(const RaceRecord& record) {
  if (record.kind > RaceKind::Unwritten)
    throw format::Malformed("a GPU race is of an unknown kind");
  LdsRace race{record.kind,
               std::string(record.variable),
               record.offset,
               record.workgroup,
               {accessFrom(record.first)}};
  if (record.kind != RaceKind::Unwritten)
    race.accesses.push_back(accessFrom(record.second));
  return race;
}

} // namespace passtrace::gpu
