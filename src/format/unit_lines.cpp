#include "format/unit_lines.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace passtrace::format {
namespace {

/// A line that was passed over, with what it takes to decode it later.
struct Skipped {
  uint32_t version = 0;
  /// From the end of the version's edits.
  uint32_t remaining = 0;
  LineId id{};
  uint32_t lastNear = 0;
};

/// In a list of lines, this bit marks an index into the skipped ones. A lane has too few bytes for
/// either kind of index to reach it.
constexpr uint32_t isSkipped = uint32_t{1} << 31;

/// Passes over the arguments that end in the next eight bytes, up to `count` and short of any near
/// one, and returns how many that is. It takes no branch on their lengths.
uint64_t skipPlainArguments(Cursor& in, uint64_t count) {
  constexpr uint64_t ones = 0x0101010101010101;
  uint64_t word = 0;
  std::memcpy(&word, Cursor(in).bytes(sizeof(word)).data(), sizeof(word));
  uint64_t ends = ~word >> 7 & ones;
  static_assert(Argument::NearFragment == 3);
  const uint64_t nears = word & word >> 1 & (ends << 8 | 1);
  ends &= (nears & -nears) - 1;
  const uint64_t endsSoFar = ends * ones;
  const uint64_t taken = std::min(count, endsSoFar >> 56);
  const uint64_t reached = ((endsSoFar | ones << 7) - taken * ones) & ones << 7;
  in.bytes(taken == 0 ? 0 : std::countr_zero(reached) / 8 + 1);
  return taken;
}

[[gnu::always_inline]] inline void skipLine(Cursor& in, uint32_t& lastNear) {
  readLineHead(in, LineId::None);
  for (uint64_t count = in.varint(); count > 0;) {
    const uint64_t taken = in.remaining() >= sizeof(uint64_t) ? skipPlainArguments(in, count) : 0;
    if (taken == 0)
      readArgument(in, LineId::None, lastNear);
    count -= std::max<uint64_t>(taken, 1);
  }
}

} // namespace

template <typename TakeLine> void UnitLines::edit(std::string_view edits, TakeLine takeLine) {
  previous_.swap(current_);
  current_.clear();
  uint32_t copyEnd = 0;
  uint32_t lastId = 0;
  uint32_t lastNear = 0;
  for (Cursor in(edits); !in.atEnd();) {
    const uint64_t edit = in.varint();
    const uint64_t count = edit >> 1;
    if (count > maxUnitLines - current_.size())
      throw Malformed("a unit has more than 16,777,216 lines");
    if ((edit & 1) != 0) {
      for (uint64_t i = 0; i < count; ++i) {
        lastId = atDistance(lastId, in.varint());
        current_.push_back(takeLine(in, static_cast<LineId>(lastId), lastNear));
      }
      continue;
    }
    const uint32_t start = atDistance(copyEnd, in.varint());
    if (start + count > previous_.size())
      throw Malformed("a version copies lines that the one before it lacks");
    copyEnd = start + count;
    current_.insert(current_.end(), previous_.begin() + start, previous_.begin() + copyEnd);
  }
}

uint32_t UnitLines::decode(Cursor& in, LineId id, uint32_t& lastNear, uint32_t serial) {
  const LineHead head = readLineHead(in, id);
  const size_t first = arguments_.size();
  const uint64_t count = in.varint();
  for (uint64_t i = 0; i < count; ++i)
    arguments_.push_back(readArgument(in, id, lastNear));
  pool_.push_back({head, serial, static_cast<uint32_t>(first), static_cast<uint32_t>(count)});
  return pool_.size() - 1;
}

void UnitLines::apply(std::span<const std::string_view> versions) {
  if (versions.empty())
    return;
  const uint32_t firstSerial = nextSerial_;
  std::vector<Skipped> skipped;
  size_t bytes = 0;
  for (const std::string_view edits : versions.first(versions.size() - 1))
    bytes += edits.size();
  constexpr size_t usualLineSize = 8;
  skipped.reserve(bytes / usualLineSize);
  for (uint32_t version = 0; version + 1 < versions.size(); ++version)
    edit(versions[version], [&](Cursor& in, LineId id, uint32_t& lastNear) {
      skipped.push_back({version, static_cast<uint32_t>(in.remaining()), id, lastNear});
      skipLine(in, lastNear);
      return static_cast<uint32_t>(skipped.size() - 1) | isSkipped;
    });
  nextSerial_ += skipped.size();
  edit(versions.back(), [&](Cursor& in, LineId id, uint32_t& lastNear) {
    return decode(in, id, lastNear, nextSerial_++);
  });

  if (skipped.empty())
    return;
  pool_.reserve(std::max(pool_.size(), current_.size()));
  constexpr uint32_t decoded = UINT32_MAX;
  for (uint32_t& line : current_) {
    if ((line & isSkipped) == 0)
      continue;
    const uint32_t index = line & ~isSkipped;
    // A line may have been copied to several places.
    auto& [version, place, id, lastNear] = skipped[index];
    if (version != decoded) {
      Cursor in(versions[version].substr(versions[version].size() - place));
      place = decode(in, id, lastNear, firstSerial + index);
      version = decoded;
    }
    line = place;
  }
}

} // namespace passtrace::format
